using System.IO;
using System.Linq;
using Gamewire.Scenes;
using Third;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    /// <summary>Plays a demo of the schema's first version with its third, and refuses it with another schema.</summary>
    internal static class OldDemo
    {
        public static void Run(Args args)
        {
            string path = args["file"];
            using SceneClient client = SceneClient.OpenDemo(path, ThirdSchema.Instance);
            int loots = 0;
            client.On<Loot>((ev, loot) =>
            {
                Equal<(int, int)>((700, 3), (loot.Gold, loot.Gems));
                loots++;
            });
            Equal((1, "old", true), (client.Playback!.Info.SchemaVersion, client.Playback.Info.Room, client.Playback.Info.Problem == null));
            client.Playback.Speed = 10;
            while (client.Update()) { }
            Player player = client.Shown<Player>().Single().Entity;
            Equal<(int, int, string)>((42, 50, "nobody"), (player.Health, player.Mana, player.Title));
            Equal(20, loots, "messages");
            Equal(SendResult.Closed, client.Call(new Order { Weapon = Weapon.Fist }, (_, __) => { }));

            var stream = new MemoryStream(File.ReadAllBytes(path));
            DemoFault? fault = null;
            try
            {
                SceneClient.OpenDemo(stream, Depot.DepotSchema.Instance);
            }
            catch (DemoException e)
            {
                fault = e.Fault;
            }
            Equal<(DemoFault?, bool)>((DemoFault.Schema, false), (fault, stream.CanRead));
        }
    }
}
