"""The kinds of environment variable that a block gets unasked."""

import re

from spade_platform.programs import SYSTEM_VARIABLES

_SETTING = re.compile(r"LANG|LANGUAGE|TZ|(LC|GDAL|PROJ)_\w+")
_OF_MACHINE = re.compile(r"HOME|PATH|LD_LIBRARY_PATH|R_LIBS(_USER|_SITE)?|\w+_NUM_THREADS")
_FOR_NETWORK = re.compile(
    r"(AWS|AZURE|GOOGLE|GDRIVE|ONEDRIVE|DROPBOX|SFTP|WEBDAV|SSL_CERT)_\w+|\w+_CA_BUNDLE|(?i:(https?|ftp|all|no)_proxy)"
    r"|(GDAL|PROJ)_\w*(AUTH|BEARER|CAPATH|CERT|COOKIE|CREDENTIAL|GSSAPI|NETRC|PASSW|PROXY|PWD|SECRET|TOKEN)\w*"
    r"|GDAL_\w*(API_?KEY|CLIENT_ID|HTTP_HEADER|SSLKEY)\w*"
)


def is_setting(name: str) -> bool:
    """It travels with the job, so that a cluster gives the result of a local run."""
    return bool(_SETTING.fullmatch(name)) and not (is_of_machine(name) or is_for_network(name))


def is_of_machine(name: str) -> bool:
    """It is read where the block runs, since each node has its own."""
    return bool(_OF_MACHINE.fullmatch(name)) or name in SYSTEM_VARIABLES


def is_for_network(name: str) -> bool:
    """A credential or a proxy. It is read where the block runs, and never sent."""
    return bool(_FOR_NETWORK.fullmatch(name))
