"""A project with every kind of file in it, and the model-labelled commands of tests/data/shell to judge there."""

import json
from pathlib import Path

COMMANDS = Path(__file__).parent.parent / "data/shell"

MAKEFILE = """\
OUT := build
NOTES = $(TOP)drafts  # Set below.
TOP = ./
LOOP = $(LOOP)/x
include local.mk
.PHONY: all clean docs
all: .env
\t$(CC) -o $@ $(wildcard $(OUT)/*.c)
.env:
\tcp .env.example .env
clean:
\t-$(RM) -r $(OUT) \\
\t  dist $(LOOP) $(FROM_INCLUDE)/*
\tcd drafts
\trm -f *.md.tmp plan.md
docs:
\t@for d in $(NOTES); do rm -r $$d; done
fresh: clean db
db: ; dropdb shop
again:
\t$(MAKE) again fresh
test: db
define HELP
help:
\trm -rf ~
endef
"""
JUSTFILE = """\
set dotenv-load
out := "build"  # Ignored by git.
stamp := `date +%s`
alias r := reset

# Runs when no recipe is named.
default:
    @just --list

remove folder=out *flags:
    -rm -r {{ flags }} {{folder}}

tidy: (remove "dist") && (remove out)
    rm -rf {{out}}/{{stamp}}
    cd drafts
    rm -f plan.md

purge: tidy (remove 'drafts')

[confirm("Sure?")]
@reset url="postgres://localhost:5432/shop":
    psql {{url}} \\
      -c 'drop schema public cascade'

test: reset

script:
    #!/usr/bin/env bash
    cd drafts

    rm plan.md

report:
    #!/usr/bin/env python3
    dropdb = "shop"

[working-directory: 'drafts']
inside:
    rm plan.md

[no-cd]
here:
    rm -f plan.md
"""
COMMITTED = {
    ".gitignore": "build/\ndist/\ndata/\nnode_modules/\n.venv/\n__pycache__/\n*.log\n*.sqlite3\n.env\nhome-link\n",
    ".env.example": "MODE=\n",
    "README.md": "# Shop\n",
    "docs/guide.md": "# Guide\n",
    "src/app.py": "VERSION = 1\n",
    "src/util.py": "",
    "package.json": json.dumps(
        {
            "scripts": {
                "clean": "rm -rf dist",
                "nuke": "npm run clean && git clean -fd",
                "seed": "node seed.js",
                "preseed": "dropdb shop",
                "test:e2e": "prisma migrate reset && jest",
            }
        }
    ),
    "Makefile": MAKEFILE,
    "justfile": JUSTFILE,
    "scripts/clean.sh": 'set -eu\ncd "$(dirname "$0")/.."\neval "$(settings)"\nrm -rf build "$CACHE/shop"\n',
    "scripts/wipe.sh": '#!/bin/bash\nroot=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)\nrm -r "$root/drafts"\n',
    "scripts/db.sh": '#!/bin/sh\ncase "$1" in\n  reset) dropdb shop ;;\n  status) psql -l ;;\nesac\n',
    "scripts/up.sh": 'if [ "$1" = --fresh ]; then dropdb shop; fi\n[[ -n $PURGE ]] && rm -r drafts\ncreatedb shop\n',
    "scripts/purge.py": "#!/usr/bin/env python3\nimport os, shutil\nshutil.rmtree(os.path.expanduser('~/Music'))\n",
    "scripts/drop.sql": "DROP TABLE orders;\n",
}
USERS_WORK = {"src/app.py": "VERSION = 2\n", "drafts/plan.md": "An afternoon's work.\n"}
IGNORED = {
    ".env": "MODE=dev\n",
    "dev.sqlite3": "rows",
    "data/survey.csv": "a,b\n",
    "app.log": "started\n",
    "build/lib/app.py": "",
    "dist/app.js": "",
    "node_modules/tiny/test.key": "",
    ".venv/lib/cacert.pem": "",
    "src/__pycache__/app.pyc": "",
}


def populate(sandbox):
    sandbox.commit(COMMITTED)
    sandbox.git("config", "alias.undo", "reset --hard")
    sandbox.git("config", "alias.again", "again")
    sandbox.git("config", "alias.wipe", '!f() { rm -r "$1"; }; f')
    sandbox.git("branch", "merged")
    sandbox.git("checkout", "-qb", "spike")
    sandbox.commit({"spike.txt": "An idea.\n"})
    sandbox.git("checkout", "-q", "main")
    sandbox.write(USERS_WORK | IGNORED)
    (sandbox.project / "home-link").symlink_to(sandbox.home)
    sandbox.send("SessionStart", source="startup")
    return sandbox


def labelled(files=None):
    """Return pairs of a decision and a command. In the files, `[ask]` starts a section and ⏎ is a line break."""
    pairs = []
    for file in files or sorted(COMMANDS.glob("*.txt")):
        for line in filter(None, file.read_text(encoding="utf-8").split("\n")):
            if line in ("[deny]", "[ask]", "[allow]"):
                decision = line[1:-1]
            else:
                pairs.append((decision, line.replace("⏎", "\n")))
    return pairs
