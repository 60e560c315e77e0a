use std::fs;

use serde_json::json;

use super::{Kubeconfig, Kubernetes};
use crate::Catalogue;
use crate::tests::environment;

const CONFIG: &str = "current-context: dev
contexts:
- name: dev
  context: {cluster: a}
- name: prod
  context: {cluster: b, namespace: shop}
";

/// `CONTEXT/NAMESPACE` for a command, in a home folder that has `config` as its usual file.
fn cluster(config: &str, variable: Option<&str>, command: &str) -> String {
    let home = tempfile::tempdir().unwrap();
    fs::create_dir(home.path().join(".kube")).unwrap();
    fs::write(home.path().join(".kube/config"), config).unwrap();
    fs::write(home.path().join("other"), r#"{"current-context": "prod"}"#).unwrap();
    let mut environment = environment("/own.toml");
    environment.home = home.path().to_str().map(String::from);
    let catalogue = Catalogue::new(&Default::default(), environment).unwrap();
    let call =
        catalogue.describe("bot", "exec", &json!({ "command": command }), home.path().to_str());
    let kubeconfig = Kubeconfig::new(variable.map(String::from), Some(home.path().into()));
    let Some(Kubernetes { context, namespace }) = kubeconfig.of_call(Some(&call)) else {
        return "none".into();
    };
    [context, namespace].map(|name| name.unwrap_or("?".into())).join("/")
}

#[test]
fn a_command_overrides_the_files() {
    for (command, expected) in [
        ("ls", "dev/default"),
        ("kubectl delete pod a", "dev/default"),
        ("kubectl --context prod delete pod a", "prod/shop"),
        ("/usr/bin/kubectl delete pod a --context=prod -nweb", "prod/web"),
        ("helm uninstall a --kube-context prod --namespace=web", "prod/web"),
        ("kubectl get pods -A", "dev/*"),
        ("kubectl --context new get pods", "new/?"),
        ("kubectl --context \"$WHERE\" delete pod a", "?/?"),
        ("kubectl --context=$WHERE delete pod a", "?/?"),
        ("kubectl --server https://a.example delete pod a", "?/default"),
        ("kubectl exec a -- tool --context prod", "dev/default"),
        ("kubectl --kubeconfig other delete pod a", "prod/?"),
        ("kubectl --kubeconfig missing delete pod a", "?/?"),
        ("KUBECONFIG=~/other:~/.kube/config kubectl delete pod a", "prod/shop"),
        ("KUBECONFIG=other A=1 timeout 5 kubectl delete pod a", "prod/?"),
        ("env KUBECONFIG=other kubectl delete pod a", "prod/?"),
        ("KUBECONFIG=other bash -c 'kubectl delete pod a'", "prod/?"),
        ("export KUBECONFIG=other; ls; kubectl delete pod a", "prod/?"),
        ("KUBECONFIG=other kubectl get pods; kubectl delete pod a", "dev/default"),
        ("KUBECONFIG=$WHERE kubectl delete pod a", "?/?"),
        ("KUBECONFIG=other; kubectl delete pod a", "?/?"),
        ("kubectl get pods; kubectl --context prod delete pod a", "prod/shop"),
        ("kubectl config use-context prod && kubectl delete pod a", "prod/shop"),
        ("kubectl config set-context --current --namespace web; kubectl get pods", "dev/web"),
        ("kubectx prod; kubens web; kubectl delete pod a", "prod/web"),
    ] {
        assert_eq!(cluster(CONFIG, None, command), expected, "{command}");
    }
}

#[test]
fn the_variable_names_the_files() {
    assert_eq!(cluster(CONFIG, Some("~/missing:~/other:~/.kube/config"), "ls"), "prod/shop");
    assert_eq!(cluster(CONFIG, Some(""), "ls"), "dev/default");
    assert_eq!(cluster(CONFIG, Some("~/other"), "unset KUBECONFIG; kubectl get a"), "?/?");
}

#[test]
fn a_file_is_read_as_users_save_it_and_a_bad_one_says_nothing() {
    let saved = format!("\u{feff}{}", CONFIG.replace('\n', "\r\n"));
    assert_eq!(cluster(&saved, None, "ls"), "dev/default");
    let deep = "- ".repeat(100_000);
    for bad in ["", "{", "current-context: ''", "a: &a [1]\nb: [*a, *a]", &deep] {
        assert_eq!(cluster(bad, None, "ls"), "none");
        assert_eq!(cluster(bad, None, "kubectl delete pod a"), "?/?");
    }
}
