id: development.driven
title: Everyday development, with a shell
summary: For driven runs whose model steps need to run commands.
protocol: adp/1
extends: development.standard
capabilities: {allow: command.execute}
