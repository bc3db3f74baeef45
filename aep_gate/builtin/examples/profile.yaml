id: shop.standard
title: The standard profile, with no test lost
protocol: adp/1
extends: gate.standard
principles: tests-kept
