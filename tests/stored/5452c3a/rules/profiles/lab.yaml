id: lab
title: Lab
protocol: adp/1
extends: gate.standard
principles: rig
