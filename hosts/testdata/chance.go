// A controller for the tests of --command. Once its watch is open, it writes down what it has drawn at random.
package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"math/rand/v2"
	"net/http"
	"os"
	"regexp"
)

func main() {
	config, _ := os.ReadFile(os.Getenv("KUBECONFIG"))
	url := regexp.MustCompile(`http://[\d.:]+`).FindString(string(config)) + "/api/v1/namespaces/default/configmaps"
	watch, err := http.Get(url + "?watch=true")
	if err != nil {
		panic(err)
	}
	data := map[string]string{"first": fmt.Sprint(rand.Uint64()), "second": fmt.Sprint(rand.Uint64())}
	body, _ := json.Marshal(map[string]any{"metadata": map[string]string{"name": "drawn"}, "data": data})
	http.Post(url, "application/json", bytes.NewReader(body))
	io.Copy(io.Discard, watch.Body)
}
