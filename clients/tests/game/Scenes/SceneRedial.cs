using System;
using System.Collections;
using System.IO;
using System.Linq;
using System.Threading;
using Depot;
using Gamewire.Scenes;
using Gamewire.Unity;
using UnityEngine;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    /// <summary>The Unity component on real sockets, against a server whose link fails for a while when it is asked.</summary>
    internal sealed class SceneRedial : SceneBehaviour
    {
        private const int Spells = 20;

        private bool loginTakesAFrame;

        protected override Schema Schema => DepotSchema.Instance;

        public static void Run(Args args)
        {
            var player = new GameObject("Player", () => new NameView());
            var scene = new SceneRedial { address = args["address"], serverKey = args["key"], seatFile = "seat", swapYAndZ = true };
            Application.persistentDataPath = args["folder"];
            scene.Reset();
            Equal("Player Rocket Truck", string.Join(" ", scene.prefabs.Select(p => p.kind)));
            scene.prefabs[0].prefab = player;
            scene.prefabs[1].kind = "Rokcet";
            scene.prefabs[2].prefab = new GameObject("Truck");
            scene.OnEnable();
            True(Debug.Lines.Single().Contains("\"Rokcet\""), "a kind that the schema lacks is named");
            scene.Play();
            scene.RestartFromAHandler();
            scene.OnDisable();
            Equal(0, UnityEngine.Object.Scene.Count, "objects after OnDisable");
            True(!File.Exists(Path.Combine(args["folder"], "seat")), "the seat file is gone");
            scene.LogInTwice();
        }

        protected override void Setup(SceneClient client) => client.SendInputs<Depot.Controls>(_ => { });

        protected override IEnumerator? LogIn(SceneOptions options) => loginTakesAFrame ? new object[1].GetEnumerator() : null;

        private void LogInTwice()
        {
            loginTakesAFrame = true;
            OnEnable();
            OnDisable();
            RunCoroutines();
            True(Client == null, "a login that was cut short makes no client");
            OnEnable();
            True(Client == null, "the client waits for the login");
            RunCoroutines();
            True(Client != null, "the client follows the login");
            OnDisable();
        }

        private void Play()
        {
            SceneClient client = Client!;
            Until(() => client.Controlled != 0 && UnityEngine.Object.Scene.Count == 2 && client.Shown<Rocket>().Any());
            GameObject me = ObjectOf(client.Controlled)!;
            GameObject truck = ObjectOf(client.Shown<Truck>().Single().Id)!;
            var view = me.GetComponentsInChildren<NameView>(true).Single();
            Equal(("Player", "Truck", "ada", true), (me.name, truck.name, view.Name, view.IsControlled));
            Equal((11f, 0f, 22f), (me.transform.position.x, me.transform.position.y, me.transform.position.z), "the rider's place");
            Between(0.999, 1, Math.Abs(truck.transform.rotation.y), "the truck's turn");
            RequireNoGarbage();

            bool back = false;
            client.Back += () => back = true;
            client.Send(new Say { Text = "cut" });
            Until(() => view.Name == "ada is back");
            True(back && client.Stats.Redials > 0, "it dialled again");
            True(ObjectOf(client.Controlled) == me && UnityEngine.Object.Scene.Contains(me), "the object is the same");

            client.Send(new Say { Text = "walk" });
            Until(() => !UnityEngine.Object.Scene.Contains(truck));
            Equal(1, Debug.Lines.Count, "lines in the console");
        }

        private void RestartFromAHandler()
        {
            SceneClient old = Client!;
            old.OnSpawn<Rocket>((id, rocket) =>
            {
                OnDisable();
                OnEnable();
            });
            old.Send(new Say { Text = "spawn" });
            Until(() => Client != old);
            Equal(0, UnityEngine.Object.Scene.Count, "objects of the old client, whose truck came after its rocket");
        }

        // Pools grow to the deepest backlog so far, so warm-up ends with the first spell that sets no record.
        private void RequireNoGarbage()
        {
            for (int spell = 1; ; spell++)
            {
                long before = GC.GetAllocatedBytesForCurrentThread();
                for (int frame = 0; frame < 100; frame++) Frame();
                if (GC.GetAllocatedBytesForCurrentThread() == before) return;
                True(spell < Spells, "a spell allocates nothing");
            }
        }

        private void Until(Func<bool> done)
        {
            while (!done()) Frame();
        }

        private void Frame()
        {
            Thread.Sleep(8);
            Update();
            if (Client!.Reason != null) True(false, $"the client lives: {Client.Reason}");
        }

        private sealed class NameView : EntityView<Player>
        {
            public string Name { get; private set; } = "";

            protected override void Draw(Player player) => Name = player.Name;
        }
    }
}
