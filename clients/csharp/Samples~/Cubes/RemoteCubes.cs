#nullable enable
#if UNITY_5_3_OR_NEWER // other projects compile every file of a copied package
using System;
using System.Collections.Generic;
using Gamewire;
using Gamewire.Messages;
using Gamewire.Replication;
using Gamewire.Timeline;
using UnityEngine;

namespace Cubes
{
    /// <summary>Connects to the server in examples/unity, and shows each of its cubes. Put it on an empty GameObject.</summary>
    public sealed class RemoteCubes : MonoBehaviour
    {
        // The server has the same.
        private const int SnapshotChannel = 1;
        private static readonly TimeSpan Period = TimeSpan.FromMilliseconds(50);

        /// <summary>Where the server listens.</summary>
        public string address = "127.0.0.1:40000";

        /// <summary>The key that the server prints as it starts.</summary>
        public string serverKey = "";

        /// <summary>How long a silent server is waited for.</summary>
        public float timeoutSeconds = 10;

        private readonly Dictionary<ulong, (GameObject Body, Track<Pose> Track)> shown = new Dictionary<ulong, (GameObject, Track<Pose>)>();
        private readonly Cube cube = new Cube(); // every state is read into this
        private Connection? connection;
        private Router router = null!;
        private Replica replica = null!;
        private Playout playout = null!;

        private void OnEnable()
        {
            var config = new ConnectionConfig
            {
                Protocol = CubesSchema.Instance.Protocol("cubes"),
                Channels = new[] { new ChannelConfig(ChannelMode.ReliableOrdered), new ChannelConfig(ChannelMode.UnreliableSequenced) },
                Timeout = TimeSpan.FromSeconds(timeoutSeconds),
            };
            connection = Connection.Connect(address, config, new ConnectOptions { ServerKey = serverKey });
            router = new Router(connection, CubesSchema.Instance);
            router.Handle<Welcome>(welcome => Debug.Log($"Connected. Players: {welcome.Players}"));
            replica = new Replica(new ReplicaConfig { Kinds = new[] { Cube.WireEntity } });
            playout = new Playout(Period);
        }

        private void Update()
        {
            if (connection == null) return;
            foreach (ConnectionEvent e in router.Poll())
            {
                if (e.Kind == EventKind.Message && e.Channel == SnapshotChannel) Receive(e);
                if (e.Kind == EventKind.Closed) Debug.LogWarning($"Disconnected: {e.Reason}");
            }
            double moment = playout.Tick(connection.Now);
            foreach (var (body, track) in shown.Values)
            {
                body.SetActive(track.At(moment, out Pose pose, out _));
                body.transform.SetPositionAndRotation(pose.position, pose.rotation);
            }
            connection.Flush();
        }

        // The connection has a thread and a socket, which would outlive play mode.
        private void OnDisable()
        {
            connection?.Dispose();
            connection = null;
            foreach (var (body, _) in shown.Values) Destroy(body);
            shown.Clear();
        }

        private void Receive(ConnectionEvent e)
        {
            if (replica.Decode(e.Data) != DecodeResult.Taken)
            {
                Debug.LogWarning(replica.Error);
                return;
            }
            playout.Arrived(replica.Tick, e.At);
            foreach (EntityChange change in replica.Changes)
            {
                if (change.Event == EntityEvent.Spawned) shown[change.Id] = (GameObject.CreatePrimitive(PrimitiveType.Cube), new Track<Pose>(Mix));
                if (change.Event == EntityEvent.Left && shown.Remove(change.Id, out var gone)) Destroy(gone.Body);
            }
            foreach (EntityState state in replica.All)
            {
                if (replica.Get(state.Id, cube)) shown[state.Id].Track.Add(state.Tick, new Pose(cube.Position, cube.Rotation));
            }
        }

        private static Pose Mix(Pose a, Pose b, double fraction) =>
            new Pose(Blend.Lerp(a.position, b.position, fraction), Blend.Slerp(a.rotation, b.rotation, fraction));
    }
}
#endif
