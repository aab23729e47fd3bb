using System;
using System.Threading;
using Depot;
using Gamewire.Scenes;
using Gamewire.Scenes.Internal;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    /// <summary>A scene on the driver of a WebGL build, at its worst: frames slow down or stop, and nothing pumps between them.</summary>
    internal static class HiddenTab
    {
        public static void Run(Args args)
        {
            string address = args["address"];
            TimeSpan timeout = TimeSpan.Parse(args["timeout"]);
            using SceneClient client = SceneClient.Connect(address, DepotSchema.Instance, new SceneOptions(),
                (config, options) => new SocketLink(() => Connection.Connect(address, config, options, Carriers.Pumped)));
            client.SendInputs<Depot.Controls>(_ => { });

            void Until(Func<bool> done, int frameMs)
            {
                for (; !done(); Thread.Sleep(frameMs)) True(client.Update(), $"the client lives: {client.Reason}");
            }
            Until(() => client.Controlled != 0, 8);
            ulong me = client.Controlled;

            int frames = 0;
            Until(() => ++frames > timeout.TotalSeconds + 2, 1000);
            Equal((SceneState.Playing, 0L), (client.State, (long)client.Stats.Redials), "after frames at 1 Hz");

            Thread.Sleep(2 * timeout);
            Until(() => client.Get<Player>(me)?.Name == "back", 8);
            True(client.Controlled == me && client.Stats.Redials > 0, "it has its seat again after frames had stopped");
        }
    }
}
