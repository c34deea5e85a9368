# Each sweep is written as on the command line, and adds to or replaces the keys of `all`.
all: >-
  experiment=xin2023 runs=20
  dataset=brain_tumor_1,brain_tumor_2,dlbcl,leukemia_1,leukemia_2,leukemia_3,lung_cancer,prostate_tumor_1
sweeps:
  # DACO with each classifier.
  - optimizer=daco classifier=knn,svm,nb,lda,dt,rf
  # DACO against the traditional colony.
  - optimizer=daco,ant_system classifier=knn,svm
  # Panel sizes.
  - optimizer=daco classifier=knn optimizer.size=range(10,151,10)
  # DACO against other searches.
  - optimizer=daco,pso,ga,de,ant_system classifier=knn
