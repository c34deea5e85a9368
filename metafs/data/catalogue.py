"""The datasets of the two papers, by name. Importing this module costs nothing, so `list` stays quick."""

from dataclasses import dataclass

_HOST = "https://raw.githubusercontent.com"
_GEMS = f"{_HOST}/primekangkang/Genedata/c78cd4b44d8646ca2fd0c1cd0a2d104f46fa1b44"
_ARFF = f"{_HOST}/AlHasanSony/arff-to-xlsx/d03b76e91445fb9d613e28196a44a38cda716985"


@dataclass(frozen=True)
class Entry:
    samples: int
    genes: int
    classes: int
    credit: str
    url: str = ""  # empty for data that ships in the package
    checksum: str = ""  # "sha256:HEX", or "git:HEX" for a Git blob id
    cohort: str | None = None  # shared by datasets of the same patients
    codes: str = ""  # what the file's class numbers stand for, matched by class size

    @property
    def class_names(self) -> dict[str, str]:
        """For each class number."""
        return dict(part.split(" ", 1) for part in self.codes.split(", ") if part)

    @property
    def file(self) -> str:
        return self.url.rpartition("/")[2]


CATALOGUE = {
    "colon": Entry(62, 2000, 2, "Alon et al. 1999, PNAS 96:6745"),
    "leukemia": Entry(
        72,
        7129,
        2,
        "Golub et al. 1999, Science 286:531",
        f"{_ARFF}/Leukemia.arff",
        "sha256:c47a6983ce107c067485bc28c4a679a0176eb251a5d1340bb9577b44367a6cb0",
        cohort="golub1999",
    ),
    "dlbcl_alizadeh": Entry(
        47,
        4026,
        2,
        "Alizadeh et al. 2000, Nature 403:503",
        f"{_HOST}/zhonghuawu/design/ef897415a40e1dbe3c3d9e35988d505d4de999b6/datas/DLBCL-Stanford/DLBCL-Stanford.arff",
        "sha256:3de64ae70fbe2a192c04b63afa6e0ce5c045f62e81aa64588f011a1877303253",
    ),
    "nci60": Entry(
        60,
        5726,
        9,
        "Staunton et al. 2001, PNAS 98:10787",
        f"{_GEMS}/9_Tumors.mat",
        "sha256:d293d44642549b14bf7a5da86f06019b1784076758771b40972f08df55cc2d1c",
        codes="0 NSCLC, 1 colon, 2 breast, 3 ovary, 4 leukaemia, 5 renal, 6 melanoma, 7 prostate, 8 CNS",
    ),
    "brain_tumor_1": Entry(
        90,
        5920,
        5,
        "Pomeroy et al. 2002, Nature 415:436",
        f"{_GEMS}/Brain_Tumor1.mat",
        "sha256:00387ac401df59e2dbeb75a7b209edac43d63f9e57bbbf56d049ecb03a2e90c1",
        codes="0 medulloblastoma, 1 malignant glioma, 2 AT/RT, 3 normal cerebellum, 4 PNET",
    ),
    "brain_tumor_2": Entry(
        50,
        10367,
        4,
        "Nutt et al. 2003, Cancer Res 63:1602",
        f"{_GEMS}/Brain_Tumor2.mat",
        "sha256:db9b6cef72a8e0e88496a3c48e81f7d615f5c28d9e381e8740ddc5e8303e8343",
        codes="0 classic glioblastoma, 1 classic anaplastic oligodendroglioma, 2 non-classic glioblastoma, "
        "3 non-classic anaplastic oligodendroglioma",
    ),
    "dlbcl": Entry(
        77,
        5469,
        2,
        "Shipp et al. 2002, Nat Med 8:68",
        f"{_GEMS}/DLBCL.mat",
        "sha256:85d99041f90b46e5f16a1ae3e8456355d7ce3d844ea4a18a175e25caeaca5a65",
        codes="0 DLBCL, 1 follicular lymphoma",
    ),
    "leukemia_1": Entry(
        72,
        5327,
        3,
        "Golub et al. 1999, Science 286:531",
        f"{_GEMS}/Leukemia1.mat",
        "sha256:66bce714f4f92a8334ed330a08b500f17bc5d1c3f7deaeefb55885e9b8b9e5e7",
        cohort="golub1999",
        codes="0 B-cell ALL, 1 T-cell ALL, 2 AML",
    ),
    "leukemia_2": Entry(
        72,
        7129,
        4,
        "Golub et al. 1999, Science 286:531",
        f"{_ARFF}/Leukemia_4c.arff",
        "sha256:7b1827c040f71bcb90761bfef08e984f9e9d0ebfb94f5b18d38c0f1db044199b",
        cohort="golub1999",
    ),
    "leukemia_3": Entry(
        72,
        11225,
        3,
        "Armstrong et al. 2002, Nat Genet 30:41",
        f"{_HOST}/Ahadzadeh2022/UniBFS-Algorithm/93f360f47ebb21ac5618b566660cfbe54dbb76fa/Leukemia_3.mat",
        "sha256:ae231c4e99db5b7b37b63685dce08ac7129a2a42d15117053ffd5fc149e41ebd",
        codes="1 ALL, 2 MLL, 3 AML",
    ),
    "lung_cancer": Entry(
        203,
        12600,
        5,
        "Bhattacharjee et al. 2001, PNAS 98:13790",
        f"{_GEMS}/Lung_Cancer.mat",
        "git:546adbc441253dc9bb1743b1ac81408e6bbf779a",
    ),
    "prostate_tumor_1": Entry(
        102,
        5966,
        2,
        "Singh et al. 2002, Cancer Cell 1:203",
        f"{_HOST}/jundongl/scikit-feature/48cffad4e88ff4b9d2f1c7baffb314d1b3303792/skfeature/data/Prostate-GE.mat",
        "sha256:050b598534dbc662f23e30f39b41354b61d02ab8567837bcf9b1091c1c636ab4",
        codes="1 normal, 2 tumour",
    ),
}
