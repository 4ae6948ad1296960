#!/bin/sh
# Prints one line for each missing prerequisite, saying how to install it.
# Usage: prerequisites.sh PYTHON
python=$1
status=0

missing() {
  echo "ringspark needs $1: sudo apt install $2" >&2
  status=1
}

"$python" -c 'import ensurepip, sys; sys.exit(sys.version_info < (3, 10))' 2>/dev/null ||
  missing "Python 3.10 or newer, with venv" "python3 python3-venv"
command -v "${CXX:-c++}" >/dev/null || missing "a C++ compiler" "g++"
jdk=$("${JAVA_HOME:+$JAVA_HOME/bin/}javac" -version 2>/dev/null | sed -n 's/^javac \([0-9]*\).*/\1/p')
[ "${jdk:-0}" -ge 17 ] || missing "JDK 17 or newer" "openjdk-17-jdk-headless"
command -v mvn >/dev/null || missing "Maven" "maven"
exit $status
