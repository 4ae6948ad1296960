"""Jobs on a real YARN and HDFS, whose containers see neither the user's package nor their keys."""

import base64
import re
import tempfile
from pathlib import Path
from types import SimpleNamespace

import pytest

from hadoop_cluster import HadoopCluster
from known_rows import PEOPLE, products_in, rows_in, write_pairs, write_people
from s3_server import S3Server
from sandbox import User, finish, pack_libraries, sandbox
from sessions import conf_arguments

pytestmark = pytest.mark.slow

ON_YARN = "submit", "--master", "yarn"
LIBRARIES = "--archives", "hdfs:///libraries.tar#libraries"
IN_CLUSTER = *ON_YARN, "--deploy-mode", "cluster", *LIBRARIES
IN_CLUSTER += "--conf", "spark.pyspark.python=libraries/bin/python"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    with sandbox(tmp_path_factory.mktemp("yarn")) as box:
        yield prepare(box)


def prepare(box):
    hadoop = HadoopCluster(box, hidden=box.folder / "home")
    user = User(box, hadoop.spark_settings(), HADOOP_CONF_DIR=hadoop.conf)
    tables = box.folder / "tables"
    tables.mkdir()
    pack_libraries(tables / "libraries.tar")
    products = write_pairs(tables / "pairs.parquet", range(50))
    write_people(tables / "people.parquet")
    user.ringspark("keygen", "keys/team")
    to_team = "--columns=email", "--to=keys/team.pub", "--mode=parquet"
    assert not user.ringspark("encrypt", tables / "people.parquet", tables / "lake", *to_team).err
    hadoop.start()
    hadoop.fs("-moveFromLocal", *tables.iterdir(), "/")
    return SimpleNamespace(box=box, hadoop=hadoop, user=user, products=products)


def download(site, folder):
    with tempfile.TemporaryDirectory(dir=site.box.folder) as copy:
        site.hadoop.fs("-get", f"{folder}/*", copy)
        return {file.name: file.read_bytes() for file in Path(copy).iterdir()}


def text_of(folder, pattern="*"):
    files = filter(Path.is_file, folder.rglob(pattern))
    return "".join(file.read_text(errors="replace") for file in files)


def assert_key_is_in_no_log(site, done):
    text = "".join((site.user.home / "keys/team.key").read_text().splitlines()[1:-1])
    plans, logs = text_of(site.hadoop.events), text_of(site.hadoop.container_logs)
    assert "team.key" in plans
    assert "team.key" in logs
    everything = plans + logs + text_of(site.box.folder, "*.log") + done.out + done.err
    for form in text[24:64], base64.b64decode(text)[-32:].hex():
        assert form.lower() not in everything.lower()


def test_multiply_outwaits_a_full_queue_and_reports_its_rows(site):
    site.hadoop.make_room_for(containers=1)  # the driver's
    try:
        multiply = "multiply", "hdfs:///pairs.parquet", "hdfs:///products", "--ring", "kyber"
        job = site.user.start_ringspark(*IN_CLUSTER, *multiply)
        logs = site.hadoop.container_logs
        site.box.wait_until(lambda: job.poll() or "Still waiting" in text_of(logs, "stdout"))
    finally:
        site.hadoop.make_room_for(containers=2)
    done = finish(job)

    assert done.status == 0, done.err[-3000:]
    assert done.out.startswith("Multiplied 50 rows")
    assert "Still waiting for an executor from yarn" in done.err
    assert products_in(download(site, "/products")) == site.products
    assert "report" not in site.hadoop.fs("-ls", "/user/root/.sparkStaging")


def test_columns_are_encrypted_and_decrypted_with_keys_that_were_sent(site):
    encrypt = "encrypt", "hdfs:///people.parquet", "hdfs:///sealed", "--columns", "email"
    done = site.user.ringspark(*IN_CLUSTER, *encrypt, "--to", "email=keys/team.pub")
    assert done.out.startswith("Encrypted email in 20 rows"), done.err[-3000:]
    assert "example.com" not in repr(rows_in(download(site, "/sealed")))

    decrypt = "decrypt", "hdfs:///sealed", "hdfs:///opened", "--key", "keys/team.key"
    done = site.user.ringspark(*IN_CLUSTER, "--send-private-key", *decrypt)
    assert done.out.startswith("Decrypted email in 20 rows"), done.err[-3000:]
    assert rows_in(download(site, "/opened")) == PEOPLE
    assert set(site.hadoop.fs("-stat", "%a", "/opened", "/opened/*").split()) == {"700", "600"}
    assert_key_is_in_no_log(site, done)
    # On one machine, executors would also find the copy in the driver's container.
    plans = [line for line in text_of(site.hadoop.events).splitlines() if "physicalPlan" in line]
    assert {*re.findall(r"\S*team\.key", "".join(plans))} == {"team.key"}


def test_a_table_in_parquet_mode_is_decrypted_in_one_session(site):
    decrypt = "decrypt", "hdfs:///lake", "hdfs:///lake-opened", "--key=keys/team.key"
    done = site.user.ringspark(*IN_CLUSTER, "--send-private-key", *decrypt)
    assert done.out.startswith("Decrypted email in 20 rows"), done.err[-3000:]
    assert rows_in(download(site, "/lake-opened")) == PEOPLE
    assert_key_is_in_no_log(site, done)


def test_a_key_that_was_not_sent_fails_the_job_and_the_user_learns_why(site):
    key = site.user.home / "keys/team.key"
    done = site.user.ringspark(*IN_CLUSTER, "decrypt", "hdfs:///lake", "hdfs:///no", "--key", key)
    assert (done.status, done.out) == (1, "")
    assert f"{key}: there is no such file here" in done.err.splitlines()[-1]
    assert not re.search(r"(?m)^/\.?no\b", site.hadoop.fs("-ls", "-C", "/"))


def test_nodes_without_the_libraries_say_what_they_lack(site):
    bare = "--conf", "spark.pyspark.python=" + str(site.box.folder / "bare/bin/python")
    site.box.run(site.user.python, "-m", "venv", "--without-pip", "bare")
    multiply = "multiply", "hdfs:///pairs.parquet", "hdfs:///no", "--ring", "kyber"
    done = site.user.ringspark(*ON_YARN, "--deploy-mode", "cluster", *bare, *multiply)
    assert done.status == 1
    assert "lacks click" in done.err.splitlines()[-1]


def test_in_client_mode_the_executors_need_no_python(site):
    decrypt = "decrypt", "hdfs:///lake", "hdfs:///by-client", "--key", "keys/team.key"
    done = site.user.ringspark(*ON_YARN, "--send-private-key", *decrypt)
    assert "Decrypted email in 20 rows" in done.out, done.out[-3000:] + done.err[-3000:]
    assert rows_in(download(site, "/by-client")) == PEOPLE


def test_a_driver_in_the_cluster_encrypts_onto_s3(site):
    (s3 := S3Server(site.box)).start()
    encrypt = "encrypt", "hdfs:///people.parquet", "s3a://lake/people", "--mode", "parquet"
    to_team = "--columns", "email", "--to", "keys/team.pub"
    done = site.user.ringspark(
        *IN_CLUSTER, *conf_arguments(s3.spark_settings()), *encrypt, *to_team
    )
    assert done.out.startswith("Encrypted email in 20 rows"), done.err[-3000:]

    (copy := site.user.home / "from-s3").mkdir()
    for name, data in s3.download("lake/people").items():
        (copy / name).write_bytes(data)
    assert site.user.ringspark("decrypt", copy, "-", "--key", "keys/team.key").rows == PEOPLE
