"""The Debian package, unpacked but not installed."""

import re
import tomllib
from pathlib import Path

from support.process import BINARY, REPOSITORY, Launch
from support.programs import output_of


def test_the_package_holds_a_server_that_its_configuration_starts(launch: Launch, tmp_path: Path) -> None:
    package = output_of(REPOSITORY / "packaging" / "build_deb.sh", BINARY, tmp_path, seconds=600).strip()
    root = tmp_path / "root"
    output_of("dpkg-deb", "--raw-extract", package, root)
    assert re.search(r"^Depends: .*libthrift", (root / "DEBIAN" / "control").read_text(), re.M)
    unit = (root / "lib" / "systemd" / "system" / "cellar.service").read_text()
    program, config = re.search(r"^ExecStart=/(\S+) serve --config /(\S+)$", unit, re.M).groups()
    assert (root / "DEBIAN" / "conffiles").read_text() == f"/{config}\n"
    assert launch("--config", str(root / config)).running
    # The keys that are commented out exist too.
    options = re.findall(r"--([\w-]+)", output_of(root / program, "serve", "--help"))
    assert set(re.findall(r"^#?([\w-]+) = ", (root / config).read_text(), re.M)) <= set(options)


def test_the_service_may_write_the_folders_that_its_configuration_names() -> None:
    unit, config, postinst = (
        (REPOSITORY / "packaging" / name).read_text() for name in ("cellar.service", "cellar.toml", "postinst")
    )
    writable = re.findall(
        r"^ReadWritePaths=-?(\S+)$", unit.replace("StateDirectory=", "ReadWritePaths=/var/lib/"), re.M
    )
    for key in ("data", "backups"):
        [folder] = [each for each in writable if Path(tomllib.loads(config)[key]).is_relative_to(each)]
        assert folder in postinst
