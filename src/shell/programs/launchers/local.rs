//! Launchers whose command runs on this machine, on the same files.

use super::launcher::Launcher;

/// These choose tools and variables for the command.
#[rustfmt::skip]
pub const ENVIRONMENTS: &[Launcher] = &[
    // Nix and its like
    Launcher::of(&["nix"]).subcommand(&[&["develop", "shell"]]).only_after(&["-c", "--command"])
        .example("nix develop .#ci --command rm a.txt"),
    Launcher::of(&["nix-shell"]).only_script_in(&["--run", "--command"])
        .example("nix-shell -p git --run 'rm a.txt'"),
    Launcher::of(&["devbox"]).subcommand(&[&["run"]])
        .valued(&["-c", "--config", "-e", "--env", "--env-file", "--environment"]).through_shell()
        .example("devbox run -- rm a.txt"),
    Launcher::of(&["devenv"]).subcommand(&[&["shell"]]).example("devenv shell rm a.txt"),
    Launcher::of(&["flox"]).subcommand(&[&["activate"]]).only_after(&["--"])
        .script_in(&["-c", "--command"])
        .example("flox activate -d env -- rm a.txt"),
    Launcher::of(&["guix"]).subcommand(&[&["shell", "environment"]]).only_after(&["--"])
        .example("guix shell git -- rm a.txt"),
    Launcher::of(&["pkgx"]).only_after(&["--"]).example("pkgx +git -- rm a.txt"),

    // Version managers
    Launcher::of(&["asdf", "nodenv", "goenv", "jenv", "plenv", "phpenv", "opam", "cabal", "stack",
            "carton", "composer"])
        .subcommand(&[&["exec"]]).valued(&["--switch"])
        .example("asdf exec rm a.txt"),
    Launcher::of(&["fnm"]).subcommand(&[&["exec"]]).valued(&["--using"])
        .example("fnm exec --using 22 rm a.txt"),
    Launcher::of(&["nvm"]).subcommand(&[&["exec"]]).after_one_operand()
        .example("nvm exec 22 rm a.txt"),
    Launcher::of(&["volta"]).subcommand(&[&["run"]])
        .valued(&["--node", "--npm", "--pnpm", "--yarn", "--env"])
        .example("volta run --node 22 rm a.txt"),
    Launcher::of(&["rustup"]).subcommand(&[&["run"]]).after_one_operand()
        .example("rustup run nightly rm a.txt"),
    Launcher::of(&["rvm"]).only_after(&["do"]).example("rvm 3.3 do rm a.txt"),
    Launcher::of(&["xcrun"]).valued(&["-sdk", "--sdk", "-toolchain", "--toolchain"])
        .unless(&["-f", "-find", "--find"])
        .example("xcrun --sdk macosx rm a.txt"),
    Launcher::of(&["arch"]).valued(&["-arch", "-d", "-e"]).unless(&["-h"])
        .example("arch -x86_64 rm a.txt"),

    // Variables and secrets
    Launcher::of(&["env-cmd"]).valued(&["-e", "-f", "-r", "--environments", "--file", "--rc-file"])
        .example("env-cmd -f ci.env rm a.txt"),
    Launcher::of(&["envchain"]).after_one_operand()
        .unless(&["-s", "--set", "-l", "--list", "--unset"])
        .example("envchain shop rm a.txt"),
    Launcher::of(&["envdir"]).after_one_operand().example("envdir env rm a.txt"),
    Launcher::of(&["cross-env-shell"]).through_shell().example("cross-env-shell CI=1 'rm a.txt'"),
    Launcher::of(&["doppler", "infisical"]).subcommand(&[&["run"]]).only_script_in(&["--command"])
        .example("doppler run --command 'rm a.txt'"),
    Launcher::of(&["sops"]).subcommand(&[&["exec-env"]]).after_one_operand().through_shell()
        .example("sops exec-env secrets.env 'rm a.txt'"),
    Launcher::of(&["bws", "teller", "berglas", "fnox"]).subcommand(&[&["run", "exec"]])
        .only_after(&["--"])
        .example("bws run --project-id 7 -- rm a.txt"),
    Launcher::of(&["railway"]).subcommand(&[&["run"]])
        .valued(&["-s", "-e", "--service", "--environment"])
        .example("railway run -e production rm a.txt"),
    Launcher::of(&["vercel"]).subcommand(&[&["env"], &["run"]]).only_after(&["--"])
        .example("vercel env run -e production -- rm a.txt"),
    Launcher::of(&["heroku"]).subcommand(&[&["local:run"]]).valued(&["-e", "-p", "--env", "--port"])
        .example("heroku local:run rm a.txt"),
    Launcher::of(&["foreman", "honcho"]).subcommand(&[&["run"]])
        .valued(&["-e", "-f", "--env", "--procfile"])
        .example("foreman run -e ci.env rm a.txt"),

    // Containers that share the home directory
    Launcher::of(&["toolbox"]).subcommand(&[&["run"]])
        .valued(&["-c", "-d", "-r", "--container", "--distro", "--release"])
        .example("toolbox run -c dev rm a.txt"),
    Launcher::of(&["distrobox"]).subcommand(&[&["enter"]]).only_after(&["--", "-e"])
        .example("distrobox enter dev -- rm a.txt"),
    Launcher::of(&["flatpak-spawn"]).dir_in(&["--directory"])
        .example("flatpak-spawn --host rm a.txt"),
];

/// These change the command's user or limits, or watch it run.
#[rustfmt::skip]
pub const SUPERVISORS: &[Launcher] = &[
    // Users
    Launcher::of(&["pkexec"]).valued(&["-u", "--user"]).example("pkexec --user web rm a.txt"),
    Launcher::of(&["run0"])
        .valued(&["-u", "-g", "--user", "--group", "--setenv", "--unit", "--nice"])
        .dir_in(&["-D", "--chdir"])
        .example("run0 -u web rm a.txt"),
    Launcher::of(&["gosu", "su-exec", "setuidgid"]).after_one_operand()
        .example("gosu web rm a.txt"),
    Launcher::of(&["sg"]).after_one_operand().script_in(&["-c"]).through_shell()
        .example("sg docker -c 'rm a.txt'"),
    Launcher::of(&["setpriv"])
        .valued(&["--reuid", "--regid", "--groups", "--inh-caps", "--bounding-set"])
        .example("setpriv --reuid 1000 rm a.txt"),
    Launcher::of(&["launchctl"]).subcommand(&[&["asuser"]]).after_one_operand()
        .example("launchctl asuser 501 rm a.txt"),
    Launcher::of(&["fakeroot", "eatmydata"]).valued(&["-i", "-s", "-l"])
        .example("fakeroot rm a.txt"),
    Launcher::of(&["sshpass"]).valued(&["-p", "-f", "-d", "-P"])
        .example("sshpass -f password rm a.txt"),
    Launcher::of(&["ssh-agent"]).valued(&["-a", "-E", "-P", "-t"])
        .example("ssh-agent -t 60 rm a.txt"),

    // Limits and sandboxes
    Launcher::of(&["sandbox-exec"]).valued(&["-f", "-n", "-p", "-D"])
        .example("sandbox-exec -f build.sb rm a.txt"),
    Launcher::of(&["taskpolicy"]).valued(&["-c", "-d", "-g", "-l", "-t"]).unless(&["-p"])
        .example("taskpolicy -c background rm a.txt"),
    Launcher::of(&["firejail", "prlimit", "linux32", "linux64"])
        .example("firejail --net=none rm a.txt"),
    Launcher::of(&["unshare"])
        .valued(&["-S", "-G", "--setuid", "--setgid", "--map-user", "--map-group", "--propagation"])
        .dir_in(&["-w", "--wd"])
        .example("unshare -rn rm a.txt"),
    Launcher::of(&["bwrap"]).dir_in(&["--chdir"])
        .valued(&["--dev", "--dir", "--gid", "--hostname", "--proc", "--tmpfs", "--uid", "--unsetenv"])
        .twice_valued(&[
            "--bind", "--bind-try", "--dev-bind", "--ro-bind", "--ro-bind-try", "--setenv", "--symlink"])
        .example("bwrap --dev-bind / / rm a.txt"),
    Launcher::of(&["numactl"])
        .valued(&["-N", "-m", "-C", "-i", "-p", "--cpunodebind", "--membind", "--physcpubind"])
        .example("numactl -N 0 rm a.txt"),
    Launcher::of(&["cpulimit"]).valued(&["-l", "--limit"]).example("cpulimit -l 50 rm a.txt"),
    Launcher::of(&["cgexec"]).valued(&["-g"]).example("cgexec -g cpu:build rm a.txt"),
    Launcher::of(&["setarch", "faketime"]).after_one_operand()
        .example("faketime 2020-01-01 rm a.txt"),
    Launcher::of(&["systemd-inhibit"]).valued(&["--what", "--who", "--why", "--mode"])
        .example("systemd-inhibit --why backup rm a.txt"),
    Launcher::of(&["proxychains", "proxychains4", "torsocks"]).valued(&["-f", "-a", "-P"])
        .example("proxychains4 -q rm a.txt"),
    Launcher::of(&["srun"])
        .valued(&["-A", "-c", "-J", "-n", "-N", "-p", "-t", "-w", "-G", "--gres", "--mem", "--time",
            "--partition"])
        .dir_in(&["-D", "--chdir"])
        .example("srun -p gpu rm a.txt"),

    // Observers
    Launcher::of(&["tini", "dumb-init", "dbus-run-session", "winpty"]).example("tini -- rm a.txt"),
    Launcher::of(&["rlwrap"]).valued(&["-b", "-C", "-f", "-H", "-s", "-S"])
        .example("rlwrap rm a.txt"),
    Launcher::of(&["valgrind", "ltrace", "dtruss"]).valued(&["-e", "-o", "-p"])
        .example("valgrind --leak-check=full rm a.txt"),
    Launcher::of(&["perf"]).subcommand(&[&["stat", "record", "trace"]])
        .valued(&["-e", "-o", "-F", "-r", "-p", "-C"])
        .example("perf stat -r 3 rm a.txt"),
    Launcher::of(&["gdb"]).only_after(&["--args"]).example("gdb -batch -ex run --args rm a.txt"),
    Launcher::of(&["systemd-cat"]).valued(&["-t", "-p"]).example("systemd-cat -t job rm a.txt"),
    Launcher::of(&["retry"]).valued(&["-t", "-d", "-u", "-w", "--times", "--delay"])
        .example("retry -t 3 -- rm a.txt"),

    // Repeaters
    Launcher::of(&["entr"]).script_in(&["-s"]).example("entr -r rm a.txt"),
    Launcher::of(&["watchexec"])
        .valued(&["-e", "-w", "-i", "-f", "-d", "-s", "--exts", "--watch", "--ignore", "--filter",
            "--debounce", "--signal"])
        .dir_in(&["--workdir"]).through_shell()
        .example("watchexec -e py rm a.txt"),
];

/// These hand the command to a service, which outlives the call.
#[rustfmt::skip]
pub const SCHEDULERS: &[Launcher] = &[
    Launcher::of(&["systemd-run"])
        .valued(&["-E", "-p", "-u", "--description", "--gid", "--nice", "--on-active", "--on-boot",
            "--on-calendar", "--on-unit-active", "--property", "--service-type", "--setenv",
            "--slice", "--timer-property", "--uid", "--unit"])
        .dir_in(&["--working-directory"]).unless(&["-H", "--host", "-M", "--machine"])
        .example("systemd-run --user -u job rm a.txt"),
    Launcher::of(&["launchctl"]).subcommand(&[&["submit"]]).only_after(&["--"])
        .example("launchctl submit -l job -- rm a.txt"),
    Launcher::of(&["daemonize"]).valued(&["-e", "-E", "-l", "-o", "-p", "-u"]).dir_in(&["-c"])
        .example("daemonize -p job.pid rm a.txt"),
    Launcher::of(&["dtach"]).valued(&["-A", "-c", "-n", "-N", "-e", "-r"])
        .example("dtach -n job.sock rm a.txt"),
    Launcher::of(&["abduco"]).valued(&["-A", "-c", "-n", "-e"]).example("abduco -n job rm a.txt"),
    Launcher::of(&["pueue"]).subcommand(&[&["add"]])
        .valued(&["-a", "-d", "-g", "-l", "--after", "--delay", "--group", "--label"])
        .dir_in(&["-w", "--working-directory"]).through_shell()
        .example("pueue add -g jobs -- rm a.txt"),
    Launcher::of(&["sbatch"]).only_script_in(&["--wrap"])
        .example("sbatch -p gpu --wrap 'rm a.txt'"),
];
