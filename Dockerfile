# One image serves CPU and GPU: torch's wheels bring their own CUDA libraries.
FROM python:3.12.8-slim-bookworm AS build
RUN pip install --no-cache-dir uv==0.14.0 && python -m venv /opt/wiredesk
ENV VIRTUAL_ENV=/opt/wiredesk UV_COMPILE_BYTECODE=1 UV_NO_CACHE=1
WORKDIR /source
COPY pyproject.toml requirements.lock ./
RUN uv pip install --requirements pyproject.toml --constraints requirements.lock
COPY . .
RUN uv pip install --no-deps .

FROM python:3.12.8-slim-bookworm
# Triton builds its kernel launchers with a C compiler.
RUN apt-get update && apt-get install -y --no-install-recommends gcc libc6-dev && rm -r /var/lib/apt/lists
RUN useradd --uid 10001 --create-home wiredesk && install -d -o wiredesk /models
COPY --from=build /opt/wiredesk /opt/wiredesk
ENV PATH=/opt/wiredesk/bin:$PATH HF_HOME=/models NUMBA_CACHE_DIR=/models/numba TRITON_CACHE_DIR=/models/triton
USER 10001
WORKDIR /home/wiredesk
ENTRYPOINT ["wiredesk"]
CMD ["serve"]
