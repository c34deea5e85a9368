# `base` and the options of the four plugin groups are generated from typed fields, where each default is written once.
defaults:
  - base
  - _self_
  - experiment: null

hydra:
  job:
    name: metafs
  run:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}
  sweep:
    dir: outputs/${now:%Y-%m-%d}/${now:%H-%M-%S.%f}-sweep
