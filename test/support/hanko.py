"""pyHanko as an outside signer and judge. Reads one JSON request on stdin, and answers on stdout."""

import io
import json
import logging
import sys

from pyhanko.keys import load_certs_from_pemder
from pyhanko.pdf_utils import generic
from pyhanko.pdf_utils.incremental_writer import IncrementalPdfFileWriter
from pyhanko.pdf_utils.reader import PdfFileReader
from pyhanko.pdf_utils.writer import PageObject
from pyhanko.sign import fields, signers, validation
from pyhanko_certvalidator import ValidationContext

logging.disable(logging.CRITICAL)


def judge(file, roots=()):
    reader = PdfFileReader(io.BytesIO(file), strict=False)
    if reader.encrypted:
        reader.decrypt("")
    return [verdict(signature, roots) for signature in reader.embedded_signatures]


def verdict(signature, roots):
    context = ValidationContext(trust_roots=list(load_certs_from_pemder(roots)))
    if signature.sig_object_type == "/DocTimeStamp":
        status = validation.validate_pdf_timestamp(signature, context)
    else:
        status = validation.validate_pdf_signature(signature, context, context)
    timestamp = getattr(status, "timestamp_validity", None)
    return {
        "valid": status.intact and status.valid,
        "trusted": status.trusted,
        "coverage": status.coverage.name,
        "changes": status.modification_level and status.modification_level.name,
        "permitted": status.docmdp_ok is not False,
        "timestamped": bool(timestamp and timestamp.intact and timestamp.valid and timestamp.trusted),
    }


def sign(file, p12, field, certify=None):
    about = signers.PdfSignatureMetadata(
        field_name=field, certify=certify is not None, docmdp_permissions=fields.MDPPerm(certify or 2)
    )
    writer = IncrementalPdfFileWriter(io.BytesIO(file))
    return signers.sign_pdf(writer, about, signers.SimpleSigner.load_pkcs12(p12)).getvalue().hex()


def update(file, change):
    """Changes a file as an editor does, by adding to its end."""
    writer = IncrementalPdfFileWriter(io.BytesIO(file))
    page, _ = writer.find_page_for_modification(0)
    drawing = writer.add_object(generic.StreamObject(stream_data=b"0 0 200 200 re f"))
    name = generic.pdf_name
    if change == "page":
        writer.insert_page(PageObject(drawing, (0, 0, 595, 842)))
    elif change == "drawing":
        writer.add_stream_to_page(0, drawing)
    elif change == "note":
        box = generic.ArrayObject(generic.NumberObject(side) for side in (0, 0, 200, 200))
        note = generic.DictionaryObject({name("/Subtype"): name("/Square"), name("/Rect"): box})
        writer.register_annotation(page, writer.add_object(note))
    elif change == "script":
        writer.root[name("/OpenAction")] = generic.DictionaryObject({name("/S"): name("/JavaScript")})
        writer.update_root()
    output = io.BytesIO()
    writer.write(output)
    return output.getvalue().hex()


request = json.load(sys.stdin)
action = {"judge": judge, "sign": sign, "update": update}[request.pop("action")]
json.dump(action(bytes.fromhex(request.pop("file")), **request), sys.stdout)
