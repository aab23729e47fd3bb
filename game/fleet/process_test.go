package fleet_test

import (
	"bufio"
	"context"
	"flag"
	"fmt"
	"io"
	"log"
	"net"
	"os"
	"os/exec"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/nats-io/nats-server/v2/server"
	"github.com/stretchr/testify/require"
	"go.uber.org/goleak"

	"github.com/gamewire/gamewire/game/fleet"
	"github.com/gamewire/gamewire/game/room"
	"github.com/gamewire/gamewire/reliable"
)

// roleVariable makes the test binary a NATS server or a game server, so that a
// test can kill one outright. Each ends when its standard input does.
const roleVariable = "GAMEWIRE_FLEET_TEST_ROLE"

func TestMain(m *testing.M) {
	switch os.Getenv(roleVariable) {
	case "nats":
		runNode(os.Args[1], must(strconv.Atoi(os.Args[2])), must(strconv.Atoi(os.Args[3])), os.Args[4])
	case "embedded":
		f := must(fleet.Open(context.Background(), fleet.Config{Dir: os.Args[1]}))
		defer f.Close()
		fmt.Println("ready")
		must(io.Copy(io.Discard, os.Stdin))
	case "game":
		runGame(os.Args[1], must(time.ParseDuration(os.Args[2])))
	default:
		// These tests wait for leases far more than they compute. A -parallel flag still wins.
		if err := flag.Set("test.parallel", "16"); err != nil {
			log.Fatal(err)
		}
		goleak.VerifyTestMain(m)
	}
}

type process struct {
	cmd *exec.Cmd
	in  io.Writer
	out *bufio.Scanner
}

func start(t testing.TB, role string, args ...string) *process {
	cmd := exec.Command(must(os.Executable()), args...)
	cmd.Env, cmd.Stderr = append(os.Environ(), roleVariable+"="+role), os.Stderr
	p := &process{cmd, must(cmd.StdinPipe()), bufio.NewScanner(must(cmd.StdoutPipe()))}
	require.NoError(t, cmd.Start())
	t.Cleanup(p.kill)
	return p
}

// kill gives the process no chance to say goodbye. It may be dead already.
func (p *process) kill() {
	_ = p.cmd.Process.Kill()
	_ = p.cmd.Wait()
}

func (p *process) line(t testing.TB) string {
	require.True(t, p.out.Scan(), "the process has ended")
	return p.out.Text()
}

// A cluster is three NATS processes on loopback, which demand a password.
type cluster struct {
	t     testing.TB
	url   string
	args  [3][]string
	nodes [3]*process
}

func startCluster(t testing.TB) *cluster {
	var ports [6]string
	var held []net.Listener
	for i := range ports {
		held = append(held, must(net.Listen("tcp", "127.0.0.1:0")))
		_, ports[i], _ = net.SplitHostPort(held[i].Addr().String())
	}
	for _, l := range held {
		l.Close()
	}
	c := &cluster{t: t}
	var urls, routes []string
	for i := range c.nodes {
		urls, routes = append(urls, "nats://game:secret@127.0.0.1:"+ports[i]), append(routes, "nats://127.0.0.1:"+ports[3+i])
	}
	for i := range c.nodes {
		c.args[i] = []string{t.TempDir(), ports[i], ports[3+i], strings.Join(routes, ",")}
	}
	c.url = strings.Join(urls, ",")
	c.startAll()
	return c
}

func (c *cluster) startAll() {
	for i, args := range c.args {
		c.nodes[i] = start(c.t, "nats", args...)
	}
	for _, node := range c.nodes {
		node.line(c.t)
	}
}

// leader returns the node that takes the directory's writes.
func (c *cluster) leader(f *fleet.Fleet) *process {
	leader := -1
	eventually(c.t, "the directory has a leader", func() bool {
		ctx, cancel := context.WithTimeout(c.t.Context(), 2*time.Second)
		defer cancel()
		if stream, err := f.JetStream().Stream(ctx, "KV_"+bucketName); err == nil {
			info := stream.CachedInfo()
			require.Equal(c.t, 3, info.Config.Replicas)
			leader = slices.IndexFunc(c.args[:], func(args []string) bool { return info.Cluster.Leader == "node"+args[1] })
		}
		return leader >= 0
	})
	return c.nodes[leader]
}

func runNode(dir string, port, routePort int, routes string) {
	node := must(server.NewServer(&server.Options{
		ServerName: fmt.Sprint("node", port), Host: "127.0.0.1", Port: port, NoSigs: true,
		Username: "game", Password: "secret", AuthTimeout: patience.Seconds(),
		JetStream: true, StoreDir: dir,
		Cluster: server.ClusterOpts{Name: "test", Host: "127.0.0.1", Port: routePort},
		Routes:  server.RoutesFromStr(routes),
	}))
	node.Start()
	if !node.ReadyForConnections(patience) {
		log.Fatal("the NATS node did not start")
	}
	fmt.Println("ready")
	must(io.Copy(io.Discard, os.Stdin))
}

const matchSeats = 32

// runGame prints its id, and then opens as many matches as each line of its input says.
func runGame(url string, lease time.Duration) {
	ctx := context.Background()
	f := must(fleet.Open(ctx, fleet.Config{URL: url}))
	endpoint := must(reliable.Listen("127.0.0.1:0", reliable.Config{TokenKeys: []reliable.TokenKey{signer.Public()}, Timeout: patience}))
	s := must(f.Announce(ctx, fleet.ServerConfig{Address: endpoint.LocalAddr().String(), Key: endpoint.PublicKey(), Lease: lease}))
	host := must(room.NewHost(endpoint, room.HostConfig{
		Place: func(c *reliable.Conn) error {
			offered, err := s.Join(c)
			if err != nil {
				return err
			}
			return offered.UserData().(*room.Room).Add(c)
		},
		OnClosed: func(c *reliable.Conn, _ error) { s.Leave(c) },
	}))
	go func() { log.Fatal(host.Run(ctx)) }()
	fmt.Println(s.ID())

	for lines := bufio.NewScanner(os.Stdin); lines.Scan(); {
		for range must(strconv.Atoi(lines.Text())) {
			id := make(chan string, 1)
			r := must(host.Open(room.Config{Period: 200 * time.Millisecond, New: func(r *room.Room) room.Game { return &match{room: r, id: <-id} }}))
			id <- must(s.Offer(fleet.RoomConfig{Kind: "battle", Capacity: matchSeats, UserData: r})).ID()
		}
		if err := s.Flush(ctx); err != nil {
			log.Fatal(err)
		}
		fmt.Println("offered")
	}
}

// A match answers each input with its room's id and how many are in it.
// It has no capacity of its own: the fleet alone keeps the count.
type match struct {
	room *room.Room
	id   string
}

func (*match) Join(*reliable.Conn)         {}
func (*match) Leave(*reliable.Conn, error) {}
func (*match) Tick(room.Tick)              {}

func (m *match) Handle(ev reliable.Event) {
	if ev.Kind == reliable.Message {
		_ = ev.Conn.Send(0, fmt.Appendln(nil, string(ev.Data), m.id, m.room.Status().Players)) // the player waits in vain, and fails the test
	}
}
