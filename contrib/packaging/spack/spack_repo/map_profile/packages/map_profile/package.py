import os

from spack_repo.builtin.build_systems.autotools import AutotoolsPackage

from spack.package import *


class MapProfile(AutotoolsPackage):
    """A sampling profiler for MPI and OpenMP jobs, with a Slurm plugin."""

    # Releases have no fixed address, so the tarball is taken from the working directory.
    url = f"file://{os.getcwd()}/map-profile-0.1.0.tar.gz"
    manual_download = True

    license("Apache-2.0")

    version("0.1.0")

    variant("slurm", default=True, description="Build the plugin, for the site's own Slurm")
    variant("pmix", default=True, description="Ask the program's PMIx for the size of the job")
    variant("zydis", default=True, when="target=x86_64:", description="Decode instructions")
    variant("server", default=True, description="Serve the viewer to a browser")
    variant("site", default=True, description="Build map-site, and post summaries to it")

    requires("platform=linux")

    depends_on("c", type="build")
    depends_on("cxx", type="build")  # for libstdc++, which demangles names
    depends_on("pkgconfig", type="build")
    depends_on("cmocka", type="test")
    depends_on("elfutils@0.171:")
    depends_on("jansson@2.11:")
    depends_on("sqlite@3.26:")
    depends_on("zlib-api")
    depends_on("zstd@1.4:")
    depends_on("slurm", when="+slurm")
    depends_on("pmix", when="+pmix")
    depends_on("zydis@4:", when="+zydis")
    depends_on("libmicrohttpd@0.9.59:", when="+server")
    with when("+site"):
        depends_on("curl")
        depends_on("libmicrohttpd@0.9.59:")
        depends_on("munge")

    def configure_args(self):
        args = ["--with-viewer", *self.with_or_without("slurm", activation_value="prefix")]
        for part in ("pmix", "zydis", "server", "site"):
            args.append(f"--with-{part}" if self.spec.satisfies(f"+{part}") else f"--without-{part}")
        return args
