# Each sweep is written as on the command line, and adds to or replaces the keys of `all`.
all: experiment=yu2009 runs=30
sweeps:
  # Table 4. Its colon jobs also give the most-chosen genes and the curves of the start that favours small subsets.
  - optimizer=aco,mmaco,ga,none dataset=colon,leukemia,dlbcl_alizadeh,nci60,brain_tumor_1
  # The curves of the even start.
  - optimizer=aco,mmaco optimizer.take_bias=1 dataset=colon
  - optimizer=ga optimizer.start_chance=0.5 dataset=colon
