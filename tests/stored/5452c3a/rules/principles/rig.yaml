id: rig
title: The rig passed
requires: tests.rig.failed == 0
