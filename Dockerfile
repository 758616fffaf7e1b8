# Any image with python3 (3.11 or later), its venv module and CA certificates.
ARG BASE=docker.io/library/python:3.11-slim-bookworm

FROM ${BASE} AS build
ENV PIP_NO_CACHE_DIR=1 PIP_DISABLE_PIP_VERSION_CHECK=1
WORKDIR /source
COPY requirements/build.txt requirements/server.txt ./
RUN python3 -m venv /opt/builder \
 && python3 -m venv --without-pip /opt/shipledger \
 && /opt/builder/bin/pip install --require-hashes --no-deps -r build.txt \
 && /opt/builder/bin/pip --python /opt/shipledger/bin/python install --require-hashes --no-deps -r server.txt
COPY pyproject.toml README.md LICENSE ./
COPY src src
COPY app app
RUN /opt/builder/bin/hatchling build --target wheel \
 && /opt/builder/bin/pip --python /opt/shipledger/bin/python install --no-deps dist/*.whl

FROM ${BASE}
COPY --from=build /opt/shipledger /opt/shipledger
RUN useradd --uid 10001 --home-dir /data --shell /usr/sbin/nologin shipledger \
 && install -d -o shipledger -g shipledger -m 700 /data
ENV PATH=/opt/shipledger/bin:/usr/local/bin:/usr/bin:/bin SHIPLEDGER_DATA_DIR=/data
USER 10001
VOLUME /data
EXPOSE 8000
# http.client, since urllib would send even this through HTTP_PROXY.
HEALTHCHECK --interval=30s --timeout=10s --start-period=20s \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); exit(c.getresponse().status != 200)"]
ENTRYPOINT ["shipledger", "serve", "--host", "0.0.0.0"]
