# @package _global_
# Yu et al. 2009. docs/methods.md gives the readings of what the paper leaves unsaid.
defaults:
  - override /optimizer: aco
  - override /classifier: svm
  - override /fitness: penalized
  - override /prefilter: snr

cv: loo
budget: 2500
max_genes: null
start_sizes: own
fitness: {balanced: false}
prefilter: {keep: 100}
preprocess: {transform: auto, noise: 1.0, samples: standard, genes: standard}

when:
  optimizer=aco:
    optimizer: {ants: 50, evaporation: 0.2, elite: 0.1, power: 5.0, take_bias: 0.5}
  optimizer=mmaco:
    optimizer: {ants: 50, evaporation: 0.2, elite: 0.1, power: 5.0, take_bias: 0.5, trail_min: 0.3, trail_max: 1.5}
  optimizer=ga:
    optimizer: {population: 50, crossover: 1.0, mutation: 0.006, start_chance: 0.3333, elite: 1}
  classifier=svm:
    classifier: {kernel: rbf, C: 500.0, gamma: 0.02}
  fitness=penalized:
    fitness: {penalty: 0.005}
