name: Leaderboard

on:
  pull_request:
    paths: [leaderboard/**, harness/**, tasks/**, .github/workflows/leaderboard.yml]
  push:
    branches: [main]
    paths: [leaderboard/**, harness/**, tasks/**, .github/workflows/leaderboard.yml]
  workflow_dispatch:

# A pull request's code runs in `build`, which can only read.
permissions:
  contents: read

concurrency:
  group: leaderboard-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  build:
    runs-on: ubuntu-latest
    timeout-minutes: 20
    steps:
      - uses: actions/checkout@v6
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
          cache: pip
      - name: Install
        run: |
          pip install torch --index-url https://download.pytorch.org/whl/cpu
          pip install .
      - name: Check every result against its task, and build the site
        run: >-
          harness leaderboard build leaderboard/results --output site --strict
          --repository "$GITHUB_SERVER_URL/$GITHUB_REPOSITORY"
      - uses: actions/upload-pages-artifact@v5
        with:
          path: site

  deploy:
    if: github.event_name != 'pull_request' && github.ref == 'refs/heads/main'
    needs: build
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
