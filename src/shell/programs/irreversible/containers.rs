//! Commands that destroy the data of containers, virtual machines and clusters.

use crate::shell::pattern::Pattern;

const DOCKER: &[&str] = &["docker", "podman", "nerdctl", "finch"];
const KUBECTL: &[&str] = &["kubectl", "oc"];
/// Kinds of resource that hold data, or other resources.
#[rustfmt::skip]
const KUBERNETES_RESOURCES: &[&str] = &[
    "ns", "namespace*", "ns/*", "pv", "pvc", "pv/*", "pvc/*", "pv,*", "pvc,*", "*,pvc", "*,pvc,*",
    "persistentvolume*", "volumesnapshot*", "sts", "sts/*", "statefulset*", "deploy*", "crd*",
    "customresourcedefinition*", "node*", "cluster", "clusters", "all", "all,*", "project",
];

#[rustfmt::skip]
pub const VOLUMES: &[Pattern] = &[
    Pattern::of(DOCKER).operands(&[&["compose"], &["down", "rm"]]).with(&["-v", "--volumes"])
        .example("docker-compose -f dev.yml down -v"),
    Pattern::of(DOCKER).operands(&[&["volume"], &["rm", "remove", "prune"]])
        .example("docker volume rm data"),
    Pattern::of(DOCKER).operands(&[&["system"], &["prune"]]).with(&["--volumes"])
        .example("docker system prune -af --volumes"),
    Pattern::of(&["podman"]).operands(&[&["system", "machine"], &["reset"]])
        .example("podman system reset"),
    Pattern::of(&["sail"]).operands(&[&["down"]]).with(&["-v", "--volumes"])
        .example("sail down -v"),
    Pattern::of(&["supabase"]).operands(&[&["stop"]]).with(&["--no-backup"])
        .example("supabase stop --no-backup"),
    Pattern::of(&["ddev"]).operands(&[&["delete"]]).with(&["-O", "--omit-snapshot"])
        .example("ddev delete -Oy"),
    Pattern::of(&["lando"]).operands(&[&["destroy"]]).example("lando destroy -y"),
];

/// Clusters for tests, such as those of `kind` and `k3d`, are made to be thrown away and are left out.
#[rustfmt::skip]
pub const VIRTUAL_MACHINES: &[Pattern] = &[
    Pattern::of(&["vagrant"]).operands(&[&["destroy"]]).example("vagrant destroy -f"),
    Pattern::of(&["colima", "limactl"]).operands(&[&["delete", "factory-reset"]])
        .example("colima delete"),
    Pattern::of(&["orb", "orbctl"]).operands(&[&["delete", "reset"]]).example("orb delete ubuntu"),
    Pattern::of(&["rdctl"]).operands(&[&["factory-reset"]]).example("rdctl factory-reset"),
    Pattern::of(&["podman"]).operands(&[&["machine"], &["rm"]]).example("podman machine rm"),
    Pattern::of(&["multipass"]).operands(&[&["purge"]]).example("multipass purge"),
    Pattern::of(&["multipass"]).operands(&[&["delete"]]).with(&["-p", "--purge"])
        .example("multipass delete --purge dev"),
    Pattern::of(&["lxc", "incus"]).operands(&[&["delete", "rm"]])
        .example("incus delete web --force"),
    Pattern::of(&["lxc", "incus"]).operands(&[&["storage"], &["volume"], &["delete"]])
        .example("lxc storage volume delete default data"),
    Pattern::of(&["virsh"]).operands(&[&["vol-delete", "vol-wipe", "pool-delete"]])
        .example("virsh vol-delete web.qcow2"),
    Pattern::of(&["virsh"]).operands(&[&["undefine"]]).with(&["--remove-all-storage", "--storage"])
        .example("virsh undefine web --remove-all-storage"),
    Pattern::of(&["VBoxManage", "vboxmanage"]).operands(&[&["unregistervm", "closemedium"]])
        .with(&["--delete", "--delete-all"])
        .example("VBoxManage unregistervm web --delete"),
    Pattern::of(&["qm", "pct"]).operands(&[&["destroy"]]).example("qm destroy 100"),
    Pattern::of(&["prlctl", "tart", "utmctl"]).operands(&[&["delete"]])
        .example("tart delete sonoma"),
];

#[rustfmt::skip]
pub const CLUSTERS: &[Pattern] = &[
    Pattern::of(KUBECTL).operands(&[&["delete"], KUBERNETES_RESOURCES])
        .example("kubectl --request-timeout 5s delete pvc data"),
    Pattern::of(KUBECTL).operands(&[&["delete"]])
        .with(&["--all", "-A", "--all-namespaces", "-f", "--filename", "-k", "--kustomize"])
        .example("kubectl delete pods --all"),
    Pattern::of(&["oc"]).operands(&[&["delete-project"]]).example("oc delete-project shop"),
    Pattern::of(&["helm"]).operands(&[&["uninstall", "delete", "del", "un"]])
        .example("helm uninstall shop"),
    Pattern::of(&["helmfile"]).operands(&[&["destroy", "delete"]])
        .example("helmfile -e prod destroy"),
    Pattern::of(&["eksctl", "kops", "clusterctl"]).operands(&[&["delete"]])
        .example("eksctl delete cluster --name prod"),
    Pattern::of(&["kubeadm", "talosctl", "k0s"]).operands(&[&["reset"]])
        .example("kubeadm reset -f"),
    Pattern::of(&["argocd"]).operands(&[&["app", "appset", "proj"], &["delete"]])
        .example("argocd app delete shop"),
    Pattern::of(&["flux"]).operands(&[&["uninstall"]]).example("flux uninstall"),
    Pattern::of(&["flux"]).operands(&[&["delete"], &["kustomization", "ks", "helmrelease", "hr"]])
        .example("flux delete kustomization shop"),
    Pattern::of(&["nomad"]).operands(&[&["volume", "namespace"], &["delete"]])
        .example("nomad volume delete data"),
    Pattern::of(&["nomad"]).operands(&[&["job"], &["stop"]]).with(&["-purge", "--purge"])
        .example("nomad job stop -purge shop"),
    Pattern::of(&["docker"]).operands(&[&["stack"], &["rm", "remove", "down"]])
        .example("docker stack rm shop"),
];
