# A small but real version of each study.

seed: 0
