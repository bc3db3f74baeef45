id: shop
version: 1
title: The shop's vocabulary
extends: adp/1
observables: bundle.**
