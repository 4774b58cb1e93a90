# An operator on the official Python client, for the Websites of examples/operator. It keeps a ConfigMap with each one's page.
# Two threads watch, and one works.
import queue
import threading

from kubernetes import client, config, watch

NAMESPACE = "default"
SITES = ("example.com", "v1", NAMESPACE, "websites")

config.load_config()
core, custom = client.CoreV1Api(), client.CustomObjectsApi()
names = queue.Queue()


def inform(list_objects, *args):
    while True:
        try:
            # A watch without a resourceVersion begins with all that exists.
            for event in watch.Watch().stream(list_objects, *args):
                names.put(event["raw_object"]["metadata"]["name"])
        except Exception as error:
            print("a watch broke:", type(error).__name__)
        threading.Event().wait(1)
        # What was deleted meanwhile is in no event.
        names.put(None)


def or_none(read, *args):
    try:
        return read(*args)
    except client.ApiException as error:
        if error.status != 404:
            raise


def reconcile(name):
    if name is None:
        for site in custom.list_namespaced_custom_object(*SITES)["items"]:
            names.put(site["metadata"]["name"])
        return
    site = or_none(custom.get_namespaced_custom_object, *SITES, name)
    if site is None or "deletionTimestamp" in site["metadata"]:
        return
    owner = dict(apiVersion=site["apiVersion"], kind=site["kind"], name=name, uid=site["metadata"]["uid"], controller=True)
    wanted = {"metadata": {"name": name, "ownerReferences": [owner]}, "data": {"page": site["spec"]["page"]}}
    live = or_none(core.read_namespaced_config_map, name, NAMESPACE)
    if live is None:
        core.create_namespaced_config_map(NAMESPACE, wanted)
    elif live.data != wanted["data"] or [each.uid for each in live.metadata.owner_references or []] != [owner["uid"]]:
        core.replace_namespaced_config_map(name, NAMESPACE, wanted)


threading.Thread(target=inform, args=(custom.list_namespaced_custom_object, *SITES), daemon=True).start()
threading.Thread(target=inform, args=(core.list_namespaced_config_map, NAMESPACE), daemon=True).start()
while True:
    key = names.get()
    try:
        reconcile(key)
    except Exception as error:
        print(f"{key}: {type(error).__name__}")
        threading.Timer(30, names.put, [key]).start()
