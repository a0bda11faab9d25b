FROM python:3.14-slim

ENV PYTHONUNBUFFERED=1 \
    SFTLAB_CACHE_DIR=/var/cache/sftlab \
    SFTLAB_DATA_DIR=/data \
    SFTLAB_HOST=0.0.0.0

# The fonts let printed figures show names in any script.
RUN apt-get update \
    && apt-get install -y --no-install-recommends fonts-noto-cjk fonts-noto-core \
    && rm -rf /var/lib/apt/lists/*

RUN useradd --create-home --uid 1000 sftlab \
    && install -d -o sftlab -g sftlab -m 700 /data /var/cache/sftlab

COPY requirements.txt /src/
RUN pip install --no-cache-dir -r /src/requirements.txt
COPY pyproject.toml README.md /src/
COPY backend /src/backend
COPY frontend /src/frontend
COPY stan /src/stan
COPY docs /src/docs
RUN pip install --no-cache-dir --no-deps /src

USER sftlab
WORKDIR /home/sftlab
# CmdStan, Redis and the compiled models are part of the image, so a container needs no network.
RUN python -c "from sftlab.models.stan import toolchain; toolchain.prepare(); toolchain.redis_server()"

VOLUME /data
EXPOSE 8000
HEALTHCHECK --interval=15s --timeout=10s --start-period=30s \
    CMD ["python", "-c", "from urllib.request import urlopen; urlopen('http://127.0.0.1:8000/healthz')"]
ENTRYPOINT ["sftlab"]
CMD ["serve", "--no-browser"]
