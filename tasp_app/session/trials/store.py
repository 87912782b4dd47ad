"""A batch on disk: a folder with an SQLite file, in which a seed has one row at most, and the recordings."""

import contextlib
import fcntl
import itertools
import json
import os
import sqlite3
from collections.abc import Iterator
from dataclasses import asdict, fields, replace
from pathlib import Path

from pydantic import TypeAdapter

from planner.formats.report import digest
from planner.model.diagnostics import InputError, bad
from tasp_app.session import folders
from tasp_app.session.fingerprint import changed_files
from tasp_app.session.trials.summary import Summary
from tasp_app.session.trials.values import Setup, Trial

VERSION = 1
DATABASE = "trials.sqlite"


class Store:
    """Has its folder to itself until it is closed. A trial that `put` has returned from survives a power cut."""

    def __init__(self, folder: str | Path, setup: Setup, wanted: int) -> None:
        """Begins a batch, or takes up the one that is there if it has the same setup."""
        self.folder, self.setup, self.wanted = Path(folder).absolute(), setup, wanted
        with _explained(self.folder), contextlib.ExitStack() as opened:
            self.folder.mkdir(parents=True, exist_ok=True)
            if not (self.folder / DATABASE).exists() and any(self.folder.iterdir()):
                raise bad(folder, "this folder holds other files; give a new one, or an earlier batch's")
            opened.callback(os.close, lock := os.open(self.folder, os.O_RDONLY))
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
            self._database = opened.enter_context(
                contextlib.closing(sqlite3.connect(self.folder / DATABASE, check_same_thread=False))
            )
            self._begin()
            self._rows = {row.seed: row for row in _read(self._database, self.folder).rows}
            self.close = opened.pop_all().close

    @staticmethod
    def by_default(setup: Setup, wanted: int) -> "Store":
        """In the user's data folder: this very batch if it was left unfinished, and otherwise a new one."""
        name = folders.slug(setup.project)
        key = digest(json.dumps([VERSION, asdict(setup), wanted]).encode())[:8]
        for number in itertools.count(1):
            folder = folders.trials() / f"{name}-{key}-{number}"
            try:
                store = Store(folder, setup, wanted)
            except InputError:
                if not os.path.lexists(folder / DATABASE):
                    raise
                continue  # in use, or damaged
            if store.missing():
                break
            store.close()
        return store

    def __enter__(self) -> "Store":
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def missing(self) -> list[int]:
        return [seed for seed in self._seeds if seed not in self._rows]

    def summary(self) -> Summary:
        rows = tuple(self._rows[seed] for seed in self._seeds if seed in self._rows)
        return Summary(self.setup, rows, self.wanted, self.folder)

    def put(self, trial: Trial, recording: bytes | None = None) -> Trial:
        """In place of any earlier row of its seed. The recording is written first, so that no row lacks its own."""
        with _explained(self.folder), self._database:
            if recording is not None:
                trial = replace(trial, recording=f"seed-{trial.seed}.mcap")
                with (self.folder / str(trial.recording)).open("wb") as file:
                    file.write(recording)
                    file.flush()
                    os.fsync(file.fileno())
            self._database.execute("REPLACE INTO trials VALUES (?, ?)", (trial.seed, json.dumps(asdict(trial))))
        self._rows[trial.seed] = _located(trial, self.folder)
        return self._rows[trial.seed]

    @property
    def _seeds(self) -> range:
        return range(self.setup.seed, self.setup.seed + self.wanted)

    def _begin(self) -> None:
        with self._database as database:
            database.execute("BEGIN")
            if not database.execute("SELECT name FROM sqlite_master").fetchone():
                database.execute(f"PRAGMA user_version = {VERSION}")
                database.execute("CREATE TABLE batch (setup TEXT NOT NULL, wanted INTEGER NOT NULL)")
                database.execute("CREATE TABLE trials (seed INTEGER PRIMARY KEY, trial TEXT NOT NULL)")
                database.execute("INSERT INTO batch VALUES (?, 0)", (json.dumps(asdict(self.setup)),))
            if changed := difference(_read(database, self.folder).setup, self.setup):
                raise bad(self.folder, f"these trials cannot join those here: {changed}. Give another store.")
            database.execute("UPDATE batch SET wanted = max(wanted, ?)", (self.wanted,))


def read_trials(folder: str | Path) -> Summary:
    """What a batch's store holds so far. It may still be running."""
    folder = Path(folder).absolute()
    with _explained(folder):
        if not (folder / DATABASE).is_file():
            raise bad(folder, f"this is no batch of trials: it has no {DATABASE}")
        with contextlib.closing(sqlite3.connect(folder / DATABASE)) as database:
            return _read(database, folder)


def _read(database: sqlite3.Connection, folder: Path) -> Summary:
    if (version := database.execute("PRAGMA user_version").fetchone()[0]) != VERSION:
        raise bad(folder / DATABASE, f"this store has version {version}, and only version {VERSION} can be read")
    [(setup, wanted)] = database.execute("SELECT setup, wanted FROM batch")
    parse = TypeAdapter(Trial).validate_python
    rows = [parse(json.loads(text)) for (text,) in database.execute("SELECT trial FROM trials ORDER BY seed")]
    setup = TypeAdapter(Setup).validate_python(json.loads(setup))
    return Summary(setup, tuple(_located(row, folder) for row in rows), int(wanted), folder)


def _located(trial: Trial, folder: Path) -> Trial:
    """A recording in the store is kept by its name alone, so that the folder can be moved."""
    return replace(trial, recording=trial.recording and str(folder / trial.recording))


def difference(old: Setup, new: Setup) -> str:
    if old.project == new.project and old.files != new.files:
        return f"the project has changed since ({changed_files(old.files, new.files)})"
    pairs = {it.name: (getattr(old, it.name), getattr(new, it.name)) for it in fields(Setup) if it.name != "files"}
    return "; ".join(
        f"{name.replace('_', ' ')} was {json.dumps(was)}, and is now {json.dumps(now)}"
        for name, (was, now) in pairs.items()
        if was != now
    )


@contextlib.contextmanager
def _explained(folder: Path) -> Iterator[None]:
    try:
        yield
    except BlockingIOError:
        raise bad(folder, "another batch is running in this store") from None
    except OSError as error:
        raise bad(folder, f"trials cannot be stored here: {error.strerror}") from None
    except (sqlite3.Error, ValueError) as error:
        raise bad(folder / DATABASE, f"this store cannot be used: {str(error).splitlines()[0]}") from None
