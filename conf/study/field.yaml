# Over a hundred optimizers on twelve tasks, under two kinds of fitness. docs/field.md has the results.
# Each sweep runs with one line from each list of `across`. Where both set a key, only the values they share are run.
all: budget=1000 validation.repeats=1 validation.by_size=false
across:
  fitness:
    - classifier=knn fitness=penalized
    - classifier=formula fitness=distilled
  tasks:
    # Small enough to enumerate.
    - dataset=colon,dlbcl_alizadeh,prostate_tumor_1,planted_redundant prefilter.keep=40 max_genes=4
    # The default's 200 candidates, and its cap of six genes a class.
    - dataset=dlbcl,leukemia,planted_additive,planted_pairs max_genes=12
    - dataset=leukemia_3 max_genes=18
    - dataset=brain_tumor_2 max_genes=24
    - dataset=brain_tumor_1 max_genes=30
    - dataset=nci60 max_genes=54
controls:
  - optimizer=random
  # The filter and the lasso, which do not search.
  - optimizer=none prefilter=contrast
  - optimizer=none prefilter=elastic_net prefilter.l1_ratio=1
  - optimizer=exhaustive budget=102090 dataset=colon,dlbcl_alizadeh,prostate_tumor_1,planted_redundant
sweeps:
  - optimizer=aco,ant_system,climb,daco,de,ga,mmaco,nsga2,one_plus_one,pso,sfe
  # Left out, as their own work takes several times as long as scoring: NiaPy's KrillHerd and RandomSearch; pymoo's
  # BRKGA, CMAES and NicheGA; most of nevergrad. It needs the extras niapy, pymoo and nevergrad.
  - >-
    optimizer=niapy optimizer.algorithm=AdaptiveBatAlgorithm, AgingNpDifferentialEvolution,
    AnarchicSocietyOptimization, ArtificialBeeColonyAlgorithm, BacterialForagingOptimization,
    BareBonesFireworksAlgorithm, BatAlgorithm, BeesAlgorithm, CamelAlgorithm, CatSwarmOptimization,
    CenterParticleSwarmOptimization, ClonalSelectionAlgorithm, ComprehensiveLearningParticleSwarmOptimizer,
    CoralReefsOptimization, CuckooSearch, DifferentialEvolution, DifferentialEvolutionMTS,
    DifferentialEvolutionMTSv1, DynNpDifferentialEvolution, DynNpDifferentialEvolutionMTS,
    DynNpDifferentialEvolutionMTSv1, DynNpMultiStrategyDifferentialEvolution,
    DynNpMultiStrategyDifferentialEvolutionMTS, DynNpMultiStrategyDifferentialEvolutionMTSv1,
    DynamicFireworksAlgorithm, DynamicFireworksAlgorithmGauss, EnhancedFireworksAlgorithm, EvolutionStrategy1p1,
    EvolutionStrategyML, EvolutionStrategyMp1, EvolutionStrategyMpL, FireflyAlgorithm, FireworksAlgorithm,
    FishSchoolSearch, FlowerPollinationAlgorithm, ForestOptimizationAlgorithm, GeneticAlgorithm,
    GlowwormSwarmOptimization, GlowwormSwarmOptimizationV1, GlowwormSwarmOptimizationV2,
    GlowwormSwarmOptimizationV3, GravitationalSearchAlgorithm, GreyWolfOptimizer, HarmonySearch, HarmonySearchV1,
    HarrisHawksOptimization, HillClimbAlgorithm, HybridBatAlgorithm, HybridSelfAdaptiveBatAlgorithm,
    ImprovedLpsrSuccessHistoryAdaptiveDifferentialEvolution, LionOptimizationAlgorithm,
    LpsrSuccessHistoryAdaptiveDifferentialEvolution, MShOA, MantisSearchAlgorithm, MonarchButterflyOptimization,
    MonkeyKingEvolutionV1, MonkeyKingEvolutionV2, MonkeyKingEvolutionV3, MothFlameOptimizer,
    MultiStrategyDifferentialEvolution, MultiStrategyDifferentialEvolutionMTS,
    MultiStrategyDifferentialEvolutionMTSv1, MultiStrategySelfAdaptiveDifferentialEvolution,
    MultipleTrajectorySearch, MultipleTrajectorySearchV1, MutatedCenterParticleSwarmOptimization,
    MutatedCenterUnifiedParticleSwarmOptimization, MutatedParticleSwarmOptimization, NelderMeadMethod,
    OppositionVelocityClampingParticleSwarmOptimization, ParameterFreeBatAlgorithm, ParticleSwarmAlgorithm,
    ParticleSwarmOptimization, SelfAdaptiveBatAlgorithm, SelfAdaptiveDifferentialEvolution, SimulatedAnnealing,
    SineCosineAlgorithm, SuccessHistoryAdaptiveDifferentialEvolution
  - >-
    optimizer=pymoo optimizer.algorithm=DE, EPPSO, ES, G3PCX, GA, ISRES, NRBO, NelderMead, PSO, RandomSearch, SRES
  - >-
    optimizer=nevergrad optimizer.algorithm=DiscreteOnePlusOne, DoubleFastGADiscreteOnePlusOne, OnePlusOne,
    RealSpacePSO, TwoPointsDE
