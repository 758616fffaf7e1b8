import pytest

from tests.app.service import Service


@pytest.fixture
def installation(github, repo):
    return github.app.install(repo)


@pytest.fixture
def service(github, installation, tmp_path, caplog):
    started = Service(github, tmp_path)
    yield started
    started.database.engine.dispose()
    # The runner survives any error, which must not hide one from a test.
    crashes = [record for record in caplog.get_records("call") if record.exc_info]
    assert not [record.exc_info for record in crashes if "on purpose" not in record.getMessage()]
