# Untested with a container engine: its commands have only been run directly. See docs/deployment.md.
FROM python:3.11-slim-bookworm AS build
WORKDIR /source
COPY . .
RUN python -m venv /opt/autoreview \
 && /opt/autoreview/bin/pip install --no-cache-dir --constraint constraints.txt .
# Postgres and Valkey, which the app would download on first use. Backups need their pg_dump.
RUN /opt/autoreview/bin/python -P -c "from reviewer.runtime.servers import program; program('pg_dump')" \
 && rm -r /var/cache/autoreview/index /var/cache/autoreview/packages

FROM python:3.11-slim-bookworm
COPY --from=build /opt/autoreview /opt/autoreview
COPY --from=build /var/cache/autoreview /var/cache/autoreview
RUN useradd --uid 10001 --create-home autoreview \
 && install --directory --owner autoreview --group autoreview --mode 700 /data
ENV PATH=/opt/autoreview/bin:$PATH AUTOREVIEW_HOME=/data XDG_CACHE_HOME=/var/cache PYTHONUNBUFFERED=1
USER 10001
WORKDIR /home/autoreview
VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=2m \
  CMD ["python", "-c", "import http.client as h; c = h.HTTPConnection('127.0.0.1', 8000); c.request('GET', '/healthz'); raise SystemExit(c.getresponse().status != 200)"]
CMD ["autoreview-web", "serve", "--host", "0.0.0.0"]
