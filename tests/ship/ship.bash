# shellcheck shell=bash
# Building and installing as a site would. With ccache's directory on PATH, the builds share it.

project_git() {
    git -c safe.directory="$SOURCE_ROOT" -C "$SOURCE_ROOT" "$@"
}

need_checkout() {
    [[ -e $SOURCE_ROOT/.git ]] || skip "this is not a git checkout"
}

# Those that belong in a release, sorted.
tracked_files() {
    project_git ls-files | grep -v '\(^\|/\)\.gitignore$' | sort
}

# make_repository DIRECTORY: one commit that holds the working tree as it is now.
make_repository() {
    git init --quiet "$1"
    project_git ls-files -z --cached --others --exclude-standard |
        tar -C "$SOURCE_ROOT" --null --files-from=- --ignore-failed-read -c | tar -C "$1" -x
    git -C "$1" add --all --force
    git -C "$1" -c user.name=test -c user.email=test@localhost -c commit.gpgsign=false \
        commit --quiet --no-verify --message='The working tree'
}

# quietly COMMAND...: shows the end of its output, and only if it fails.
quietly() {
    local log=$FILE_SCRATCH/command.log
    MAKEFLAGS=-j$(nproc) "$@" >"$log" 2>&1 </dev/null 3>&- || fail "$* failed: $(tail -n 60 "$log")"
}

# Prints PATH, with each directory that has Node replaced by links to its other programs.
path_without_node() {
    local directory directories path='' copy
    IFS=: read -ra directories <<<"$PATH"
    for directory in "${directories[@]}"; do
        if [[ -e $directory/node || -e $directory/nodejs || -e $directory/npm ]]; then
            copy=$(mktemp -d "$FILE_SCRATCH/bin.XXXXXX")
            ln -s "$directory"/* "$copy"
            rm -f "$copy"/{node,nodejs,npm,npx,corepack,esbuild}
            directory=$copy
        fi
        path+=:$directory
    done
    echo "${path#:}"
}

# isolated COMMAND...: with no Node, and no network but a loopback of its own.
isolated() {
    # shellcheck disable=SC2016
    unshare --net env -u NODE -u NPM PATH="$PATH_WITHOUT_NODE" \
        sh -c 'ip link set lo up && exec "$@"' sh "$@"
}
