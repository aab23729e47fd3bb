using System;
using System.Collections.Generic;
using Depot;
using Gamewire.Scenes;
using Controls = Depot.Controls;

namespace Gamewire.Tests
{
    /// <summary>The client's side of the game in clients/interop. It notes what it hears, and makes no garbage of its own.</summary>
    internal sealed class DepotGame
    {
        private const float Walk = 0.25f, Flies = 2;

        private readonly SceneClient client;
        private readonly Rocket rocket = new Rocket();
        private readonly Say say = new Say();

        public DepotGame(SceneClient client)
        {
            this.client = client;
            client.Predict<Player, Controls>(Read, Step);
            client.PredictMotion<Rocket>(r => r.Pos.X += Flies);
            client.OnSpawn<IPositioned>((id, e) => Add(new Note { What = "spawn", Id = id, Pos = e.WirePosition() }));
            client.OnLeave<IPositioned>((id, e) => Add(new Note { What = "leave", Id = id, Pos = e.WirePosition() }));
            client.On<Boom>((ev, m) => Add(Of("boom", ev, m.Serial, client.Get<Rocket>(m.Target.Id) != null ? "target shown" : "")));
            client.On<Spark>((ev, m) => Add(Of("spark", ev, m.Serial, "")));
            client.On<Say>((ev, m) => Add(Of("say", ev, (uint)(ev.Addressee ?? 0), m.Text)));
            client.RoomEntered += name => Add(new Note { What = "room", Text = name });
            client.Away += _ => Add(new Note { What = "away" });
            client.Back += () => Add(new Note { What = "back" });
            client.Ended += reason => Add(new Note { What = "ended", Text = reason.ToString() });
        }

        public Controls Held { get; } = new Controls();

        public List<Note> Notes { get; } = new List<Note>(1024);

        /// <summary>Has each input walk the way that the room is named, and say that name.</summary>
        public bool FollowsSigns { get; set; }

        /// <summary>Has every handler and step throw, once it has done its work.</summary>
        public bool Throws { get; set; }

        public SendResult Buy() => client.Call(new Buy { Item = 3 }, (bought, error) =>
            Add(new Note { What = "bought", Serial = bought?.Count ?? 0, Text = error?.Cause.ToString() }));

        private static Note Of(string what, SceneEvent ev, uint serial, string text) =>
            new Note { What = what, Id = ev.Id, Gone = ev.Gone, Tick = ev.Tick, Serial = serial, Text = text };

        private void Add(Note note)
        {
            note.Room = client.Room;
            Notes.Add(note);
            if (Throws) throw new TimeZoneNotFoundException(note.What);
        }

        private void Read(Controls input)
        {
            input.CopyFrom(Held);
            Held.Launch = false;
            if (!FollowsSigns) return;
            input.Move.X = client.Room == "east" ? 1 : -1;
            say.Text = client.Room;
            Check.Equal(SendResult.Queued, client.Send(say));
        }

        private void Step(Player p, Controls input)
        {
            p.Pos.X += Walk * input.Move.X;
            p.Pos.Y += Walk * input.Move.Y;
            if (input.Launch && p.Ammo > 0)
            {
                p.Ammo--;
                p.Bag[1]++;
                rocket.Pos = p.Pos;
                client.Spawn(rocket);
            }
            input.Move = default; // which must not reach a replay
            if (Throws) throw new TimeZoneNotFoundException("step");
        }

        internal struct Note
        {
            public string What, Room;
            public string? Text;
            public ulong Id, Tick;
            public bool Gone;
            public uint Serial;
            public Vec3 Pos;
        }
    }
}
