# @package _global_
# Xin et al. 2023. docs/methods.md says which values are the paper's and which are ours.
defaults:
  - override /optimizer: daco
  - override /classifier: knn
  - override /fitness: weighted
  - override /prefilter: relieff

cv: 10
budget: 5000
max_genes: null
start_sizes: own
fitness: {balanced: false}
prefilter: {keep: 200}
preprocess: {transform: none, noise: null, samples: none, genes: range}

when:
  optimizer=daco:
    optimizer: {ants: 50, alpha: 1.0, tau0: 1.0, size: null, rho0: 0.5, xi: 0.5}
  optimizer=ant_system:
    optimizer: {ants: 50, alpha: 1.0, tau0: 1.0, size: null, rho: 0.2, deposit: 1.0}
  optimizer=ga:
    optimizer: {population: 50, crossover: 0.8, mutation: 0.01, start_chance: 0.5, elite: 1}
  optimizer=pso:
    optimizer: {population: 50, threshold: 0.5, inertia: 0.9, c1: 2.0, c2: 2.0, max_velocity: 0.5}
  optimizer=de:
    optimizer: {population: 50, threshold: 0.5, weight: 0.5, crossover: 0.9}
  classifier=knn:
    classifier: {k: 10}
    cv: 0.2
  fitness=weighted:
    fitness: {error_weight: 0.99}
  prefilter=relieff:
    prefilter: {neighbors: 10}
