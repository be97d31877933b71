# From the project's root: docker build -f docker/Dockerfile -t streamwp .
FROM python:3.12-slim AS build
COPY pyproject.toml README.md /source/
COPY streamwp /source/streamwp
RUN python -m venv /opt/streamwp && /opt/streamwp/bin/pip install --no-cache-dir /source

FROM python:3.12-slim
RUN useradd --uid 10001 --create-home streamwp \
    && install -d -o streamwp -g streamwp /home/streamwp/.cache
COPY --from=build /opt/streamwp /opt/streamwp
ENV PATH=/opt/streamwp/bin:$PATH
USER 10001
WORKDIR /home/streamwp
ENTRYPOINT ["streamwp"]
CMD ["--help"]
