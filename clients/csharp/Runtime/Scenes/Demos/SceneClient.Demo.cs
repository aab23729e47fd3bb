#nullable enable
using System;
using System.Diagnostics;
using System.IO;
using Gamewire.Replication;
using Gamewire.Scenes.Internal;
using static Gamewire.Transport.Settings;

namespace Gamewire.Scenes
{
    // A client that plays a demo. It has had one frame beyond the moment that it draws, so that there is something to blend towards.
    public sealed partial class SceneClient
    {
        private double sought; // messages of earlier ticks were jumped over

        /// <summary>The controls of a client that plays a demo. It is null in a live game.</summary>
        public Playback? Playback { get; private set; }

        // Whether a handler has sought, or closed the client.
        private bool Interrupted => Reason != null || Playback?.Seeking == true;

        /// <summary>
        /// Returns a client that plays a demo which was recorded with this version of the schema, or an older one. It reads the
        /// file through once, and keeps it open until Close. It controls nothing, and what it sends is refused as Closed.
        /// </summary>
        /// <exception cref="DemoException">Not one frame can be played.</exception>
        /// <exception cref="IOException">The file cannot be read.</exception>
        public static SceneClient OpenDemo(string path, Schema schema, DemoOptions? options = null) =>
            OpenDemo(new FileStream(path, FileMode.Open, FileAccess.Read, FileShare.ReadWrite), schema, options);

        /// <summary>Is OpenDemo for all of a stream that can seek, which it takes over.</summary>
        public static SceneClient OpenDemo(Stream stream, Schema schema, DemoOptions? options = null)
        {
            if (stream == null) throw new ArgumentNullException(nameof(stream));
            try
            {
                return Open(stream, schema ?? throw new ArgumentNullException(nameof(schema)), options ?? new DemoOptions());
            }
            catch
            {
                stream.Dispose();
                throw;
            }
        }

        private static SceneClient Open(Stream stream, Schema schema, DemoOptions options)
        {
            Require(stream.CanSeek, "a demo's stream must be able to seek; copy it to a MemoryStream");
            Require(options.MaxMemory >= 0, $"a MaxMemory of {options.MaxMemory} is negative");
            var file = new DemoFile(stream);
            string protocol = $"#{file.Info.Fingerprint:x16}";
            if (Array.IndexOf(schema.Protocols(""), protocol) + 1 != file.Info.SchemaVersion)
            {
                throw new DemoException(DemoFault.Schema,
                    $"the demo has schema {file.Info.Fingerprint:x16} at version {file.Info.SchemaVersion}, and this build has {schema.Fingerprint:x16} at " +
                    $"version {schema.Version}; play it with the build that recorded it, or one that has only added to that with since=N");
            }
            var watch = Stopwatch.StartNew();
            Func<TimeSpan> now = options.Now ?? (() => watch.Elapsed);
            return new SceneClient(schema, protocol, options.Log, kinds => new Reel(stream, file, kinds, options.MaxMemory, now)) { Playback = new Playback(file.Info, now) };
        }

        private void RunDemoFrame(Playback p, Reel reel)
        {
            p.FollowClock();
            try
            {
                if (p.Seeking) Seek(p, reel);
                Play(p, reel);
            }
            catch (IOException e)
            {
                p.Info.Problem = e as DemoException ?? p.Info.Problem;
                reel.Dispose();
                End(new CloseReason(e is DemoException ? CloseCause.Violation : CloseCause.Fault, e.Message));
            }
            p.StartClock();
        }

        // Decodes from a key to the position, and shows none of the way.
        private void Seek(Playback p, Reel reel)
        {
            p.Seeking = false;
            sought = p.MomentOf(p.Drawn);
            reel.Rewind((ulong)sought);
            mailbox.RemoveFirst(mailbox.Count);
            while (!Interrupted && reel.Peek(out DemoFrame f) && (reel.Replica == null || f.Tick <= sought))
            {
                reel.Decode();
                if (f.Tick == sought) Hold(p, f);
            }
            if (!Interrupted) Begin(p, reel);
        }

        // Has everything leave, and starts again from what the reel has.
        private void Begin(Playback p, Reel reel)
        {
            var next = new Visit(new Welcome(p.Info), reel.Replica!, kinds, controls, faults, totals);
            next.BeginDemo(reel.Ahead);
            reel.Behind = reel.Ahead;
            bool entering = drawn == null;
            visit = next;
            Show(next);
            if (entering) faults.Call(RoomEntered, p.Info.Room);
        }

        // Moves on to the goal. If that passes several frames it draws each, so that the handlers miss nothing, and find the
        // entities as they were at the time.
        private void Play(Playback p, Reel reel)
        {
            long goal = p.Goal;
            while (!Interrupted && reel.Ahead <= p.MomentOf(goal) && reel.Peek(out DemoFrame f))
            {
                if (f.Lost == 0)
                {
                    Replica replica = reel.Decode();
                    visit!.Feed(replica, f);
                    Hold(p, f);
                    if (reel.Ahead <= p.MomentOf(goal)) DrawDemo(Math.Max(reel.Behind, sought));
                    continue;
                }
                // Nobody knows what lay in a gap, so it is jumped once the moment is past the last frame before it.
                if (reel.Ahead == p.MomentOf(goal)) break;
                DrawDemo(reel.Ahead);
                if (Interrupted) break;
                goal = Math.Max(goal, p.TimeOf(f.Tick));
                p.Goal = Math.Max(p.Goal, goal);
                reel.Decode();
                Begin(p, reel);
                Hold(p, f);
            }
            if (Interrupted) return;
            double moment = p.MomentOf(goal);
            p.Drawn = goal;
            DrawDemo(!Interpolation && moment < reel.Ahead ? reel.Behind : moment);
        }

        // Keeps a frame's messages until their ticks are drawn.
        private void Hold(Playback p, DemoFrame f)
        {
            while (!Interrupted && f.NextMessage(out Letter letter))
            {
                if (Math.Max(letter.Tick, p.Info.FirstTick) >= sought) mailbox.Add(letter);
                if (mailbox.Overfull) Deliver(all: true);
            }
        }

        private void DrawDemo(double moment)
        {
            drawn!.DrawDemo(moment, Interpolation);
            faults.Call(Drawn);
            Deliver(all: false);
        }
    }
}
