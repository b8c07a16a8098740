# browse SCRIPT: writes this folder's page, and runs the script's tests on it.
browse() {
    local python=/usr/bin/python3 # the one that Debian's python3-selenium serves
    command -v chromedriver || skip "chromium-driver is not installed"
    $python -c 'import selenium' || skip "python3-selenium is not installed"
    memtrace report --html report.html
    timeout 300 $python -B "$SRCDIR/tests/e2e/page/$1.py"
}
