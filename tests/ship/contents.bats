#!/usr/bin/env bats
# What a release holds. These build nothing.

load ../lib/common
load ship

: "${MAP_BUILD:?set it to a build directory, or use tests/run}"

@test "every tracked file is in the tarball, whichever parts configure found" {
    need_checkout
    # Automake's names for what is added to EXTRA_DIST under a condition.
    mapfile -t emptied < <(sed -n '/^EXTRA_DIST =/,/[^\\]$/p' "$MAP_BUILD/Makefile" |
        grep -oE 'am__append_[0-9]+' | sed 's/$/=/')
    make -s -C "$MAP_BUILD" distdir distdir="$PWD/release" "${emptied[@]}" >make.log 2>&1 ||
        fail "$(tail make.log)"
    missing=$(comm -23 <(tracked_files) <(cd release && find . ! -type d -printf '%P\n' | sort))
    [[ -z $missing ]] || fail "add these to a Makemodule.am: $missing"
}

@test "the Spack recipe names this version, and only options that configure has" {
    recipe=$SOURCE_ROOT/contrib/packaging/spack/spack_repo/map_profile/packages/map_profile/package.py
    python3 -c 'import ast, sys; ast.parse(sys.stdin.read())' <"$recipe"
    version=$(sed -n 's/^VERSION = //p' "$MAP_BUILD/Makefile")
    grep -F "version(\"$version\")" "$recipe"
    grep -F "map-profile-$version.tar.gz" "$recipe"
    "$SOURCE_ROOT/configure" --help >options
    mapfile -t variants < <(sed -n 's/^ *variant("\([a-z]*\)".*/\1/p' "$recipe")
    ((${#variants[@]} > 0))
    for variant in "${variants[@]}"; do
        grep -E -- "--with(out)?-${variant}\b" options || fail "configure has no --with-$variant"
    done
}

@test "build-deb refuses what is not a release, in one line" {
    mkdir other && touch other/file && tar czf other.tar.gz other
    for tarball in absent.tar.gz other.tar.gz; do
        run -1 "$SOURCE_ROOT/contrib/packaging/build-deb" $tarball
        assert_equal "${#lines[@]}" 1 lines
        assert_contains "$output" "$tarball is not a"
    done
}
