// An operator on Go's standard library, for the Websites of examples/operator. Each gets two ConfigMaps that it owns, a
// page and an index, and a log that only a finalizer removes. --mistake switches on one of three known races.
package main

import (
	"bytes"
	"encoding/json"
	"flag"
	"fmt"
	"log"
	"math/rand/v2"
	"net/http"
	"os"
	"slices"
	"strings"
	"time"
)

const (
	sites      = "/apis/example.com/v1/namespaces/default/websites"
	configMaps = "/api/v1/namespaces/default/configmaps"
	finalizer  = "example.com/log"
)

var (
	mistake = flag.String("mistake", "", "intermediate-state, stale-state or unobserved-state")
	server  string
)

type fields = map[string]any

type object struct {
	Metadata struct {
		Name, UID, ResourceVersion, DeletionTimestamp string
		Finalizers                                    []string
		Labels                                        map[string]string
	}
	Spec  struct{ Page string }
	Data  map[string]string
	Items []object
}

type event struct {
	Type   string
	Object object
	path   string
}

// call gives nil for an object that is not there.
func call(method, path string, body fields) (*object, error) {
	var text []byte
	if body != nil {
		text, _ = json.Marshal(body)
	}
	request, _ := http.NewRequest(method, server+path, bytes.NewReader(text))
	if method == "PATCH" {
		request.Header.Set("Content-Type", "application/merge-patch+json")
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	var answer object
	err = json.NewDecoder(response.Body).Decode(&answer)
	if response.StatusCode == 404 {
		return nil, nil
	}
	if response.StatusCode >= 300 {
		return nil, fmt.Errorf("%s %s: %s", method, path, response.Status)
	}
	return &answer, err
}

// inform lists and watches. Like client-go's informers, it takes any version for its first list.
func inform(path string, events chan<- event) {
	known := map[string]object{}
	tell := func(kind string, each object) {
		known[each.Metadata.Name] = each
		if kind == "DELETED" {
			delete(known, each.Metadata.Name)
		}
		events <- event{kind, each, path}
	}
	for query := "?resourceVersion=0"; ; time.Sleep(400*time.Millisecond + rand.N(200*time.Millisecond)) {
		list, _ := call("GET", path+query, nil)
		if list == nil {
			continue
		}
		query = ""
		for name, each := range known {
			if !slices.ContainsFunc(list.Items, func(item object) bool { return item.Metadata.Name == name }) {
				tell("DELETED", each)
			}
		}
		for _, each := range list.Items {
			tell("ADDED", each)
		}
		response, err := http.Get(server + path + "?watch=true&resourceVersion=" + list.Metadata.ResourceVersion)
		if err != nil {
			continue
		}
		for decoder := json.NewDecoder(response.Body); response.StatusCode == 200; {
			var next event
			if decoder.Decode(&next) != nil || next.Type == "ERROR" {
				break
			}
			tell(next.Type, next.Object)
		}
		response.Body.Close()
	}
}

// ensure gives whether it had to write.
func ensure(site *object, part, text string) (bool, error) {
	name := site.Metadata.Name + "-" + part
	live, err := call("GET", configMaps+"/"+name, nil)
	if err != nil || live != nil && live.Data["text"] == text && live.Metadata.Labels["site"] == site.Metadata.UID {
		return false, err
	}
	metadata := fields{"name": name, "labels": fields{"site": site.Metadata.UID}}
	if part != "log" {
		metadata["ownerReferences"] = []fields{{
			"apiVersion": "example.com/v1", "kind": "Website", "controller": true,
			"name": site.Metadata.Name, "uid": site.Metadata.UID,
		}}
	}
	method, path := "POST", configMaps
	if live != nil {
		method, path = "PUT", configMaps+"/"+name
	}
	_, err = call(method, path, fields{"metadata": metadata, "data": fields{"text": text}})
	return true, err
}

func setFinalizers(site *object, finalizers ...string) error {
	metadata := fields{"finalizers": finalizers, "resourceVersion": site.Metadata.ResourceVersion}
	_, err := call("PATCH", sites+"/"+site.Metadata.Name, fields{"metadata": metadata})
	return err
}

func reconcile(name string, cached *object) error {
	if *mistake == "stale-state" && cached != nil && cached.Metadata.DeletionTimestamp != "" {
		// The deletion may be long over, and the page that of a new site of the same name.
		if _, err := call("DELETE", configMaps+"/"+name+"-page", nil); err != nil {
			return err
		}
	}
	site, err := call("GET", sites+"/"+name, nil)
	if site == nil {
		return err
	}
	if site.Metadata.DeletionTimestamp != "" {
		if _, err := call("DELETE", configMaps+"/"+name+"-log", nil); err != nil {
			return err
		}
		return setFinalizers(site)
	}
	if *mistake != "unobserved-state" && !slices.Contains(site.Metadata.Finalizers, finalizer) {
		return setFinalizers(site, finalizer)
	}
	if _, err := ensure(site, "log", "created"); err != nil {
		return err
	}
	changed, err := ensure(site, "page", site.Spec.Page)
	// After a crash here, nothing says that the index is still to be written.
	if err != nil || *mistake == "intermediate-state" && !changed {
		return err
	}
	_, err = ensure(site, "index", site.Spec.Page)
	return err
}

func main() {
	flag.Parse()
	log.SetFlags(0)
	var config struct {
		Clusters []struct{ Cluster struct{ Server string } }
	}
	text, err := os.ReadFile(os.Getenv("KUBECONFIG"))
	if err != nil || json.Unmarshal(text, &config) != nil {
		log.Fatal("KUBECONFIG must name a kubeconfig in JSON")
	}
	server = config.Clusters[0].Cluster.Server

	events, retries := make(chan event), make(chan string)
	go inform(sites, events)
	go inform(configMaps, events)
	cache := map[string]*object{}
	for {
		var name string
		select {
		case name = <-retries:
		case next := <-events:
			name = next.Object.Metadata.Name
			switch {
			case next.path == configMaps:
				if next.Type != "DELETED" {
					continue
				}
				name = name[:max(0, strings.LastIndex(name, "-"))]
			case next.Type != "DELETED":
				cache[name] = &next.Object
			default:
				delete(cache, name)
				if *mistake == "unobserved-state" {
					// A site that is deleted while this is down is never seen to go.
					for _, err := call("DELETE", configMaps+"/"+name+"-log", nil); err != nil; {
						_, err = call("DELETE", configMaps+"/"+name+"-log", nil)
					}
				}
			}
		}
		if err := reconcile(name, cache[name]); err != nil {
			log.Printf("%s: %v", name, err)
			time.AfterFunc(time.Second+rand.N(2*time.Second), func() { retries <- name })
		}
	}
}
