"""What the name of a column says about its contents."""

import re

from metafs.data.barcodes import tcga_barcode

_TOKEN = re.compile(r"[A-Z]?[a-z][a-z0-9]*|[A-Z0-9]+(?![a-z])|[A-Z0-9][a-z0-9]*")


def word_set(text: str) -> frozenset[str]:
    return frozenset(text.split())


_IDENTIFIER = word_set("id ids identifier no nr num number code name names barcode accession index uuid")
_PERSON = word_set("patient patients subject subj individual donor participant person animal pair case cases pt mouse")
_PERSON_ALONE = word_set("patientid subjectid donorid caseid patid ptid pid usubjid subjid")
_SAMPLE = word_set("sample samples sampleid samplename specimen array chip geo run library cell row unnamed 0 obs")
_LABEL = word_set("class classes label labels target y")
_TIME = word_set(
    """age time times day days month months year years yrs week weeks date survival surv survtime futime followup
    follow duration ttp"""
)
_NUISANCE = word_set(
    """batch plate lane run site center centre sex gender race ethnicity split fold replicate rep platform scanner
    chip array slide flowcell operator institution hospital country call calls"""
)
_CLINICAL = word_set(
    """os pfs dfs rfs dss dfi pfi efs dmfs event events status vital death dead died deceased alive censor censored
    censoring fustat relapse recurrence metastasis progression outcome response responder diagnosis disease condition
    phenotype subtype type group cohort cluster category tissue histology stage grade gleason tnm ajcc figo ecog
    karnofsky kps nodes size weight height bmi smoking smoker packyears alcohol treatment treated therapy chemo
    chemotherapy radiation dose arm purity cellularity ploidy score percent pct count counts reads depth total
    libsize ncount nfeature menopause tumor tumour cancer mutation mutated level genes"""
)
# Also gene symbols, or former ones: the first kind is told by its values, the second by its place.
CODE_OR_GENE = word_set("t n m y efs er pr her2 sex race stage grade type arm pt pn pm msi rep run chip pair")
MEASURE_OR_GENE = word_set("psa rin cea ldh tmb wbc pmi ph ki67 pid dss")
_GENE_TEXT = re.compile(
    r"_at$|^affx|^(?:hsa|mmu)-|protein|\bgene\b|receptor|factor|mrna|cdna|antigen|family|kinase|[a-z]{5}ase\b|homolog"
    r"|\bbox\b|domain|subunit|region|suppressor|candidate|associated|inducible|regulator|collagen|complex|chain|channel"
    r"|member|polypeptide|binding|\|\d+$|\(\d+\)$",
    re.IGNORECASE,
)
_PLAIN_GENE = re.compile(r"(?!BATCH|PLATE|STAGE|GRADE|CLASS)[A-Z]+\d[A-Z\d.]*|\d\w*_at")
_ANY_FIELD = _IDENTIFIER | _PERSON | _PERSON_ALONE | _SAMPLE | _LABEL | _TIME | _NUISANCE | _CLINICAL
_TELLING = (
    _ANY_FIELD
    - _IDENTIFIER
    - word_set("y 0 cell mouse pt no nr num rep arm row call name code case cases pair run geo obs chip level genes")
)
_RUN_TOGETHER = re.compile(
    r"(?i:.*surviv(?:al|ed).*|daysto.*|timeto.*|age(?:at|in|group|y).*|(?:os|[dpre]fs)(?:time|event|status|days|months))"
    r"|(?i:batch|plate|stage|grade|class|label|age|time)\d+"
)

_GENE = word_set(
    """gene genes geneid genename genesymbol ensgene ensembl entrez entrezid probe probes probeid probeset symbol hugo
    hgnc transcript feature features mirna ref refseq unigene genbank ilmn tracking protein proteins uniprot majority"""
)
_ABOUT_GENE = word_set(
    """description desc title definition chr chrom chromosome start end stop strand length width biotype gc locus
    cytoband position gweight basemean logfc log2fc aveexpr padj fdr log2 fold change lfc lfcse se stat base annotation
    mean average avg median min max sd stdev total sum"""
)
_NOT_A_SAMPLE = re.compile(
    r"detection|p[-_. ]?val|(?:^|[-_. ])calls?(?:$|[-_. ])|nbeads|bead_std|threshold|\bflag\b", re.IGNORECASE
)
_SUMMARY = re.compile(
    r"mean|average|median|SD|st\.? ?dev|(?:grand )?totals?|sum|units?"
    r"|uniprot(?: id)?|olink ?id|(?:plate |max )?lod|[lu]loq|missing data freq\.?|normali[sz]ation",  # Olink
    re.IGNORECASE,
)
_UNIPROT = re.compile(r"[OPQ]\d[A-Z\d]{3}\d|[A-NR-Z]\d(?:[A-Z][A-Z\d]{2}\d){1,2}")
_HEADING = re.compile(
    r"""
    ^_ | \S\s+\S | [A-Za-z][(\[]                           # _age, CRP level, CRP(mg/L)
    | ^[a-z]{4,}$ | ^[A-Z][a-z]{8,}$                         # albumin, Creatinine
    | [A-Za-z][a-z]{2}[A-Z][a-z]{2}                          # StromalScore
    | ^(?:[A-Za-z][a-z]{2,}|[A-Z]{5,})[_./].*[A-Za-z]{2}     # venetoclax_ic50, VENETOCLAX_AUC
    | [_./](?:[A-Za-z][a-z]{2,}|[A-Z]{5,})(?![A-Za-z\d])     # TP53_mutation
    """,
    re.VERBOSE,
)
_GENE_ID = re.compile(r"ENS[A-Z]*[GT]\d{6}|.*_at$|ILMN_\d|A_\d\d_P|[NX][MR]_\d|cg\d{8}|(?:hsa-|mmu-)?(?:mi[Rr]|let)-")
_SAMPLE_ID = re.compile(r"GSM\d|[SED]RR\d|GTEX[-.]|(?i:sample|patient)[-_ .]?\d")


def tokens(name: str) -> list[str]:
    return [token.lower() for token in _TOKEN.findall(name)]


def is_field(name: str, among_phrases: bool = False) -> bool:
    """Whether the name speaks of a sample or its patient, as whole words: OS_time does, OS9 and TIMELESS do not.

    Where genes are named by phrases ("histone cluster 1"), one clinical word among unknown ones is not enough.
    """
    if _PLAIN_GENE.fullmatch(name):  # nearly every name, so it is tried first
        return False
    words = tokens(name)
    if _ANY_FIELD.isdisjoint(words):
        return bool(_RUN_TOGETHER.fullmatch(name))
    if _GENE_TEXT.search(name) or re.fullmatch(r"(?!(?i:age|day))[A-Za-z]{1,3}[-._]\d+[A-Z]?", name):  # OS-9, BMI-1
        return False
    if len(words) == 1:
        return words[0] not in ("0", "cell", "mouse", "ids", "genes")
    if (_ANY_FIELD | CODE_OR_GENE | MEASURE_OR_GENE).issuperset(words):
        return True
    telling = [word for word in words if word in _TELLING and (len(word) > 3 or not name.isalnum() or word == "age")]
    if among_phrases and " " in name:
        return not _TIME.isdisjoint(telling)
    return bool(telling) or words[-1] == "id"


def reads_as_heading(name: str) -> bool:
    """Made of words, as people name a measurement, and as gene symbols and accessions are not."""
    is_gene_text = _GENE_TEXT.search(name) or re.search(r"RNA|_SRP|_HUMAN|_MOUSE|///|^mt-", name) or is_gene_id(name)
    return bool(_HEADING.search(name)) and not is_gene_text


def is_plain_word(name: str) -> bool:
    """Such as CRP or CA125, and not an accession or a probe."""
    return bool(re.fullmatch(r"[A-Za-z]+[-\d]{0,4}", name))


def is_gene_id(name: str) -> bool:
    return bool(_GENE_ID.match(name) or _UNIPROT.fullmatch(name))


def is_summary(name: str) -> bool:
    """Heads a line that is neither a gene nor a sample, such as totals, units or limits of detection."""
    return bool(_SUMMARY.fullmatch(name))


def is_label(name: str) -> bool:
    return name.strip().lower() in _LABEL


def mentions_label(name: str) -> bool:
    return not (_LABEL - {"y", "target"}).isdisjoint(tokens(name))


def is_nuisance(name: str) -> bool:
    """Describes samples, but is not what anyone sets out to predict."""
    words = set(tokens(name))
    measured = words & _TIME and not words & {"status", "event"}
    return bool(words & _NUISANCE or measured or is_patient(name) or is_sample_id(name))


def is_patient(name: str) -> bool:
    words = set(tokens(name)) - {"bcr", "submitter", "ch1", "unique", "study"}
    people = _PERSON | _PERSON_ALONE
    return bool(words & people) and words <= people | _IDENTIFIER


def is_sample_id(name: str) -> bool:
    return set(tokens(name)) <= _SAMPLE | _IDENTIFIER and (name.isascii() or bool(tokens(name)))


def is_row_number(name: str) -> bool:
    return set(tokens(name)) <= {"row", "index", "unnamed", "0", "no", "nr", "num", "number"}


def names_samples(name: str) -> bool:
    return is_patient(name) or (is_sample_id(name) and tokens(name)[:1] in (["sample"], ["samples"], ["sampleid"]))


def names_genes(name: str) -> bool:
    words = set(tokens(name))
    return bool(words & _GENE) and words <= _GENE | _IDENTIFIER | {"set", "s"}


def is_symbol(name: str) -> bool:
    words = set(tokens(name))
    is_gene_name = "gene" in words and bool(words & {"name", "names"})
    return is_gene_name or bool(words & {"symbol", "symbols", "genesymbol", "genename"})


def is_description(name: str) -> bool:
    return bool(set(tokens(name)) & {"description", "desc", "title", "definition"})


def describes_genes(name: str) -> bool:
    """In a table with genes in rows: a column that is no sample, though it may hold numbers."""
    words = set(tokens(name))
    about_genes = _GENE | _ABOUT_GENE | _IDENTIFIER | {"type", "set", "s", "effective", "content"}
    if not words.isdisjoint(("mean", "average", "avg", "median", "min", "max", "total")):
        words -= {"count", "counts", "expression", "value"}
    return bool(words) and (words <= about_genes or bool(_NOT_A_SAMPLE.search(name)))


def gene_likeness(names: list[str]) -> float:
    """From 1, if all are spelled like known kinds of gene identifier, to -1, if like sample identifiers."""
    some = names[:: len(names) // 200 + 1]
    like_genes = sum(bool(_GENE_ID.match(name)) for name in some)
    like_samples = sum(bool(_SAMPLE_ID.match(name) or tcga_barcode(name)) for name in some)
    return (like_genes - like_samples) / max(len(some), 1)
