# Shared by the scripts in bin/, which set $root to the folder above it and then source this file.

fail() {
  printf '%s: %s\n' "${0##*/}" "$1" >&2
  exit 2
}

# Sets $java, from JAVA_HOME or else the PATH.
find_java() {
  if [ -n "${JAVA_HOME:-}" ]; then
    java=$JAVA_HOME/bin/java
    [ -x "$java" ] || fail "There is no $java. Point JAVA_HOME at Java 17 or later, or unset it."
  else
    java=$(command -v java) || fail "Java was not found. Install Java 17 or later, or set JAVA_HOME."
  fi
}

# has_jar MODULE FILE: sets $jar, and tells whether it exists. An archive has it in lib/, a checkout in MODULE/target/.
has_jar() {
  jar=$root/lib/$2
  [ -f "$jar" ] || jar=$root/$1/target/$2
  [ -f "$jar" ]
}

# find_jar MODULE FILE: sets $jar, or fails.
find_jar() {
  has_jar "$1" "$2" && return
  [ -f "$root/mvnw" ] || fail "There is no $root/lib/$2. Unpack the whole archive."
  fail "This checkout has not been built. Run $root/bin/build first."
}
