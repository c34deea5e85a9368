"""TCGA barcodes, such as TCGA-A1-A0SB-01A-11R-A144-07: patient, sample, vial, portion, plate and centre."""

import re

_BARCODE = re.compile(r"TCGA[-._][A-Z0-9]{2}[-._][A-Z0-9]{4}(?![A-Z0-9])[-._A-Z0-9]*", re.IGNORECASE)
PATIENT_LENGTH = len("TCGA-A1-A0SB")


def tcga_barcode(name: str) -> str:
    """The barcode that a name starts with, in capitals and with hyphens (R writes dots); "" if there is none."""
    found = _BARCODE.match(name)
    return re.sub("[._]", "-", found[0].upper()) if found else ""


def tcga_patient(name: str) -> str:
    """The part of a barcode that names the patient; "" for any other name."""
    return tcga_barcode(name)[:PATIENT_LENGTH]


def is_normal_tissue(name: str) -> bool:
    """Sample types 01 to 09 are tumours, and 10 to 19 are the patient's normal tissue or blood."""
    return tcga_barcode(name)[PATIENT_LENGTH:].startswith("-1")
