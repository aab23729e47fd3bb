using System.Collections.Generic;
using System.Linq;
using Gamewire.Messages;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    /// <summary>Clients and servers of different versions. The servers' side is in clients/interop/game_versions_test.go.</summary>
    internal static class Versions
    {
        public static void OlderClient(Args args)
        {
            using Game game = Connect(args, First.FirstSchema.Instance.Protocol("loot"));
            var router = new Router(game.Connection, First.FirstSchema.Instance);
            var heard = new List<string>();
            game.Handle = e => router.Dispatch(e);
            router.Handle<First.Loot>(m => heard.Add($"{m.Gold} {m.Items[0].Weapon} {m.Buttons}"));
            router.Call(new First.Order { Weapon = First.Weapon.Sword }, (m, error) => heard.Add($"{m?.Items[0].Weapon}{error}"), System.TimeSpan.FromHours(1));
            game.Until(() => heard.Count == 2);
            Equal("9 Sword Fire, Fist", string.Join(", ", heard));
            game.Finish();
        }

        public static void NewerClient(Args args)
        {
            Schema schema = Third.ThirdSchema.Instance;
            using (Game refused = Connect(args, schema.Protocol("loot"))) Equal(CloseCause.Protocol, refused.UntilClosed().Cause);

            using Game game = Connect(args, schema.Protocols("loot").First());
            var router = new Router(game.Connection, schema);
            string? heard = null;
            game.Handle = e => router.Dispatch(e);
            Equal(1, router.Version);
            Equal(SendResult.NotInSchema, router.Send(new Third.Emote()));
            router.Call(new Third.Order { Weapon = Third.Weapon.Halberd, Count = 2 },
                (m, error) => heard = $"{m?.Items[0].Weapon} {m?.Items[0].Wear}{error}", System.TimeSpan.FromHours(1));
            game.Until(() => heard != null);
            Equal("Sword 100", heard);
            game.Finish();
        }

        private static Game Connect(Args args, string protocol)
        {
            ConnectionConfig config = Game.Config();
            config.Protocol = protocol;
            return new Game(args, config);
        }
    }
}
