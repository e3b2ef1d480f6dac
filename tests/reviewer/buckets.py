"""An S3 server on loopback: moto's, behind a switch that takes it down."""

import logging
import threading
from uuid import uuid4

import pytest

CHECKSUM = "x-amz-checksum-crc32"


class S3:
    def __init__(self):
        import boto3
        from moto.moto_server.werkzeug_app import create_backend_app
        from werkzeug.serving import make_server

        logging.getLogger("werkzeug").setLevel(logging.ERROR)
        self.moto, self.down, self.ranges = create_backend_app("s3"), False, []
        self.server = make_server("127.0.0.1", 0, self.answer, threaded=True)
        threading.Thread(target=self.server.serve_forever, args=[0.01], daemon=True).start()
        endpoint = f"http://127.0.0.1:{self.server.port}"
        self.bucket = boto3.resource("s3", endpoint_url=endpoint).create_bucket(Bucket=uuid4().hex)
        self.environment = {
            "AUTOREVIEW_S3_URL": f"s3://{self.bucket.name}/calls",
            "AWS_ENDPOINT_URL": endpoint,
        }

    def answer(self, environ, start_response):
        if self.down:
            start_response("503 Service Unavailable", [("Content-Length", "0")])
            return []
        is_upload = (
            environ["REQUEST_METHOD"] == "PUT"
            and environ["QUERY_STRING"] != "versioning"
            and environ["QUERY_STRING"] != "policy"
        )
        if is_upload and any("CHECKSUM" in name for name in environ):
            start_response("400 Bad Request", [("Content-Length", "0")])  # as many servers do
            return []
        if environ["REQUEST_METHOD"] == "GET":
            self.ranges.append(environ.get("HTTP_RANGE"))

        def start(status, headers):
            if status.startswith("206"):  # as rclone does: a checksum that is not the range's
                headers = [*(one for one in headers if "checksum" not in one[0]), (CHECKSUM, "AAAAAA==")]
            return start_response(status, headers)

        return self.moto(environ, start)

    def contents(self):
        return {one.key: one.get()["Body"].read() for one in self.bucket.objects.all()}


@pytest.fixture
def s3():
    s3 = S3()
    yield s3
    s3.server.shutdown()
    s3.server.server_close()
