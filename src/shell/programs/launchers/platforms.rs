//! Launchers whose command runs on another machine or in a container.
//!
//! `ssh`, `docker` and `kubectl exec` are in `remote.rs`.

use super::launcher::Launcher;

#[rustfmt::skip]
const SSH_VALUED: &[&str] = &[
    "-b", "-c", "-D", "-E", "-F", "-i", "-J", "-l", "-L", "-M", "-o", "-p", "-R",
];

/// Hosting platforms, clouds and fleets.
#[rustfmt::skip]
pub const HOSTS: &[Launcher] = &[
    // Hosting platforms
    Launcher::of(&["heroku"]).subcommand(&[&["run", "run:detached", "ps:exec"]])
        .valued(&["-a", "-r", "-s", "-e", "-d", "--app", "--remote", "--size", "--env", "--type",
            "--dyno"])
        .through_shell()
        .example("heroku run -a shop rm a.txt"),
    Launcher::of(&["fly", "flyctl"]).subcommand(&[&["ssh"], &["console"]])
        .only_script_in(&["-C", "--command"])
        .example("fly ssh console -a shop -C 'rm a.txt'"),
    Launcher::of(&["fly", "flyctl"]).subcommand(&[&["console"]])
        .only_script_in(&["-C", "--command"])
        .example("fly console -C 'rm a.txt'"),
    Launcher::of(&["fly", "flyctl"]).subcommand(&[&["machine", "machines", "m"], &["exec"]])
        .valued(&["-a", "--app", "--timeout"]).after_one_operand().through_shell()
        .example("fly machine exec 7 'rm a.txt'"),
    Launcher::of(&["railway"]).subcommand(&[&["ssh"]])
        .valued(&["-p", "-s", "-e", "--project", "--service", "--environment"]).through_shell()
        .example("railway ssh -s web -- rm a.txt"),
    Launcher::of(&["render"]).subcommand(&[&["jobs"], &["create"]])
        .only_script_in(&["--start-command"])
        .example("render jobs create srv-7 --start-command 'rm a.txt'"),
    Launcher::of(&["dokku"]).subcommand(&[&["run", "run:detached"]]).valued(&["-e", "--env"])
        .after_one_operand().through_shell()
        .example("dokku run shop rm a.txt"),
    Launcher::of(&["kamal"]).subcommand(&[&["app", "server"], &["exec"]])
        .valued(&["-d", "-h", "-r", "-e", "--destination", "--hosts", "--roles"]).through_shell()
        .example("kamal app exec -d production 'rm a.txt'"),
    Launcher::of(&["kamal"]).subcommand(&[&["accessory"], &["exec"]])
        .valued(&["-d", "--destination"]).after_one_operand().through_shell()
        .example("kamal accessory exec db 'rm a.txt'"),
    Launcher::of(&["cf"]).subcommand(&[&["ssh", "run-task"]]).only_script_in(&["-c", "--command"])
        .example("cf ssh shop -c 'rm a.txt'"),
    Launcher::of(&["platform", "upsun"]).subcommand(&[&["ssh"]])
        .valued(&["-p", "-e", "-A", "--project", "--environment", "--app"]).through_shell()
        .example("upsun ssh -e main 'rm a.txt'"),
    Launcher::of(&["scalingo"]).subcommand(&[&["run"]])
        .valued(&["-a", "-e", "--app", "--env", "--size", "--region"]).through_shell()
        .example("scalingo --app shop run rm a.txt"),
    Launcher::of(&["gh"]).subcommand(&[&["codespace", "cs"], &["ssh"]])
        .valued(&["-c", "-R", "--codespace", "--repo"]).through_shell()
        .example("gh codespace ssh -c dev -- rm a.txt"),

    // Clouds
    Launcher::of(&["gcloud"]).subcommand(&[&["compute", "cloud-shell"], &["ssh"]])
        .only_after(&["--"]).script_in(&["--command"]).through_shell()
        .example("gcloud compute ssh db1 --zone europe-west1-b --command 'rm a.txt'"),
    Launcher::of(&["aws"]).subcommand(&[&["ecs"], &["execute-command"]])
        .only_script_in(&["--command"])
        .example("aws ecs execute-command --task 7 --command 'rm a.txt'"),
    Launcher::of(&["eb"]).subcommand(&[&["ssh"]]).only_script_in(&["-c", "--command"])
        .example("eb ssh shop -c 'rm a.txt'"),
    Launcher::of(&["copilot"]).subcommand(&[&["svc", "task"], &["exec"]])
        .only_script_in(&["-c", "--command"])
        .example("copilot svc exec -c 'rm a.txt'"),
    Launcher::of(&["az"]).subcommand(&[&["vm", "vmss"], &["run-command"], &["invoke"]])
        .only_script_in(&["--scripts"])
        .example("az vm run-command invoke -n db1 --scripts 'rm a.txt'"),
    Launcher::of(&["az"]).subcommand(&[&["container", "containerapp"], &["exec"]])
        .only_script_in(&["--command", "--exec-command"])
        .example("az containerapp exec -n shop --command 'rm a.txt'"),
    Launcher::of(&["az"]).subcommand(&[&["aks"], &["command"], &["invoke"]])
        .only_script_in(&["-c", "--command"])
        .example("az aks command invoke -n shop -c 'rm a.txt'"),
    Launcher::of(&["az"]).subcommand(&[&["ssh"], &["vm"]]).only_after(&["--"]).through_shell()
        .example("az ssh vm -n db1 -- rm a.txt"),
    Launcher::of(&["doctl"]).subcommand(&[&["compute"], &["ssh"]])
        .only_script_in(&["--ssh-command"])
        .example("doctl compute ssh db1 --ssh-command 'rm a.txt'"),
    Launcher::of(&["hcloud"]).subcommand(&[&["server"], &["ssh"]])
        .valued(&["-u", "-p", "--user", "--port"]).after_one_operand().through_shell()
        .example("hcloud server ssh db1 rm a.txt"),

    // Other ways to log in
    Launcher::of(&["tsh", "tailscale", "coder"]).subcommand(&[&["ssh"]]).valued(SSH_VALUED)
        .after_one_operand().through_shell()
        .example("tsh ssh root@db1 rm a.txt"),
    Launcher::of(&["autossh", "mosh"]).valued(SSH_VALUED).after_one_operand().through_shell()
        .example("autossh -M 0 db1 rm a.txt"),
    Launcher::of(&["pssh", "parallel-ssh"])
        .valued(&["-h", "-H", "-l", "-p", "-t", "-o", "-e", "-O", "-x"]).through_shell()
        .example("pssh -h hosts -i 'rm a.txt'"),
    Launcher::of(&["pdsh", "clush"]).valued(&["-w", "-x", "-g", "-l", "-f", "-t", "-u", "-R"])
        .through_shell()
        .example("pdsh -w db1,db2 rm a.txt"),
    Launcher::of(&["ansible"]).only_script_in(&["-a", "--args"]).unless(&["-C", "--check"])
        .example("ansible db -m shell -a 'rm a.txt'"),
    Launcher::of(&["salt"]).only_after(&["cmd.run", "cmd.shell"]).through_shell()
        .example("salt db1 cmd.run 'rm a.txt'"),
    Launcher::of(&["systemd-run"])
        .valued(&["-H", "--host", "-M", "--machine", "-u", "--unit", "-p", "--property", "-E",
            "--setenv"])
        .example("systemd-run -H db1 rm a.txt"),
];

/// Containers, virtual machines and devices.
#[rustfmt::skip]
pub const GUESTS: &[Launcher] = &[
    Launcher::of(&["kubectl", "oc"]).subcommand(&[&["run", "debug"]]).only_after(&["--"])
        .example("kubectl run job --image alpine -- rm a.txt"),
    Launcher::of(&["oc"]).subcommand(&[&["rsh"]])
        .valued(&["-c", "-n", "--container", "--namespace"]).after_one_operand()
        .example("oc rsh -n shop db rm a.txt"),
    Launcher::of(&["nomad"]).subcommand(&[&["alloc"], &["exec"]]).valued(&["-task", "-namespace"])
        .after_one_operand()
        .example("nomad alloc exec -task db 7 rm a.txt"),
    Launcher::of(&["lxc", "incus", "multipass"]).subcommand(&[&["exec"]])
        .valued(&["--cwd", "--env", "--user", "--group", "--project", "-d"]).after_one_operand()
        .example("incus exec db -- rm a.txt"),
    Launcher::of(&["pct"]).subcommand(&[&["exec"]]).after_one_operand()
        .example("pct exec 100 -- rm a.txt"),
    Launcher::of(&["limactl", "machinectl"]).subcommand(&[&["shell"]])
        .valued(&["--workdir", "--shell", "--uid"]).after_one_operand()
        .example("limactl shell default rm a.txt"),
    Launcher::of(&["colima", "minikube"]).subcommand(&[&["ssh"]])
        .valued(&["-p", "-n", "--profile", "--node"]).through_shell()
        .example("minikube ssh -- rm a.txt"),
    Launcher::of(&["podman"]).subcommand(&[&["machine"], &["ssh"]]).only_after(&["--"])
        .through_shell()
        .example("podman machine ssh -- rm a.txt"),
    Launcher::of(&["vagrant"]).subcommand(&[&["ssh"]]).only_after(&["--"])
        .script_in(&["-c", "--command"]).through_shell()
        .example("vagrant ssh web -c 'rm a.txt'"),
    Launcher::of(&["devcontainer"]).subcommand(&[&["exec"]])
        .valued(&["--workspace-folder", "--config", "--container-id", "--remote-env"])
        .example("devcontainer exec --workspace-folder . rm a.txt"),
    Launcher::of(&["ddev"]).subcommand(&[&["exec"]]).valued(&["-s", "-d", "--service", "--dir"])
        .through_shell()
        .example("ddev exec rm a.txt"),
    Launcher::of(&["lando"]).subcommand(&[&["ssh"]]).only_script_in(&["-c", "--command"])
        .example("lando ssh -c 'rm a.txt'"),
    Launcher::of(&["chroot", "arch-chroot"]).after_one_operand().example("chroot /mnt rm a.txt"),
    Launcher::of(&["nsenter"]).valued(&["-t", "-S", "-G", "--target"])
        .example("nsenter -t 7 -m rm a.txt"),
    Launcher::of(&["adb"]).subcommand(&[&["shell"]]).valued(&["-s", "-t", "-H", "-P"])
        .through_shell()
        .example("adb -s pixel shell rm a.txt"),
];
