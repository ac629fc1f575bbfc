"""Applies the manifests as an organiser and the labs would."""

import json
import shutil

import yaml

from deploy.tests.target import run

NAMESPACE = "cogfront"


def lab_namespace(lab):
    return f"cogfront-test-{lab}"


def edit_kustomization(folder, images, **changes):
    path = folder / "kustomization.yaml"
    kustomization = yaml.safe_load(path.read_text()) | changes
    for entry in kustomization["images"]:
        if image := images.get(entry["name"]):
            name, colon, tag = image.rpartition(":")
            entry["newName"], entry["newTag"] = (name, tag) if colon and "/" not in tag else (image, "latest")
    path.write_text(yaml.safe_dump(kustomization))


class Cluster:
    def __init__(self, target, deploy):
        self.target, self.deploy = target, deploy
        self.namespaces = []

    def kubectl(self, *arguments, namespace=NAMESPACE, **options):
        return self.target.kubectl("-n", namespace, *arguments, **options)

    def apply(self, folder, namespace=NAMESPACE):
        if namespace not in self.namespaces:
            found = self.target.kubectl("get", "namespace", namespace, "--ignore-not-found", "-o=name").stdout
            assert not found, f"the cluster already has a namespace {namespace}, so it may not be disposable"
            self.namespaces.append(namespace)
        self.target.kubectl("apply", "--warnings-as-errors", "-k", folder)

    def settle(self):
        for namespace in self.namespaces:
            self.kubectl("rollout", "status", "deployments,statefulsets", "--timeout=10m", namespace=namespace)

    def add_lab(self, lab, images, **changes):
        secrets, folder = self.deploy / "secrets", self.deploy.parent / lab
        run("cogfront", "access", "add", secrets, lab)
        self.apply(self.deploy)
        self.settle()
        shutil.copytree(self.deploy / "lab", folder)
        shutil.copy(secrets / f"lab-{lab}.toml", folder / "credentials.toml")
        shutil.copy(secrets / "ca.crt", folder)
        edit_kustomization(folder, images, namespace=lab_namespace(lab), **changes)
        self.apply(folder, lab_namespace(lab))

    def start_desk(self, image):
        """Returns the command that runs another in it."""
        confined = {"allowPrivilegeEscalation": False, "capabilities": {"drop": ["ALL"]}}
        spec = {
            "securityContext": {"runAsNonRoot": True, "seccompProfile": {"type": "RuntimeDefault"}},
            "terminationGracePeriodSeconds": 0,
            "containers": [{"name": "desk", "image": image, "command": ["sleep", "1d"], "securityContext": confined}],
        }
        pod = {"apiVersion": "v1", "kind": "Pod", "metadata": {"name": "desk"}, "spec": spec}
        self.kubectl("create", "-f-", input=json.dumps(pod))
        self.kubectl("wait", "--for=condition=Ready", "pod/desk", "--timeout=5m")
        return self.target.kubectl_command("-n", NAMESPACE, "exec", "-i", "desk", "--")

    def logs(self):
        """Of every container, by its pod and name."""
        return {
            (pod["metadata"]["name"], container["name"]): self.kubectl(
                "logs", pod["metadata"]["name"], container["name"], namespace=namespace, check=False
            ).stdout
            for namespace in self.namespaces
            for pod in self.target.get(namespace, "pods")
            for container in pod["spec"]["containers"] + pod["spec"].get("initContainers", [])
        }

    def remove(self):
        """Prints what pytest shows after a failure."""
        for namespace in self.namespaces:
            print(self.kubectl("get", "pods,pvc", namespace=namespace).stdout)
        for name, log in self.logs().items():
            print(*name, log[-1500:], sep="\n")
        if self.namespaces:
            self.target.kubectl("delete", "namespace", *self.namespaces, "--timeout=5m")
