using System;
using System.Collections.Generic;
using System.Linq;

namespace Gamewire.Tests
{
    /// <summary>Runs one case: its name, then name=value arguments. A failure is an exception, and exit code 1.</summary>
    internal static class Program
    {
        private static readonly Dictionary<string, Action<Args>> Cases = new Dictionary<string, Action<Args>>
        {
            ["vectors"] = _ => Check.All(typeof(CryptoVectors)),
            ["random-crypto"] = RandomCrypto.Run,
            ["golden"] = Golden.Run,
            ["settings"] = _ => Check.All(typeof(SettingsTests)),
            ["handshake"] = _ => Check.All(typeof(DialerTests)),
            ["scripted"] = _ => Check.All(typeof(ScriptedTests)),
            ["resizable"] = _ => Check.All(typeof(ResizableTests)),
            ["lossless"] = _ => Check.All(typeof(LosslessTests)),
            ["fallback"] = _ => Check.All(typeof(FallbackTests)),
            ["simulated"] = _ => Check.All(typeof(SimulatedTests)),
            ["puppet"] = _ => Puppet.Run(),
            ["marathon"] = Marathon.Run,
            ["modes"] = Modes.Run,
            ["refusal"] = Ends.Refusals,
            ["ends"] = Ends.Run,
            ["returns"] = Ends.Returns,
            ["echo"] = Echo.Run,
            ["stall"] = Stall.Run,
            ["upload"] = Upload.Run,
            ["garbage"] = Garbage.Run,
            ["endurance"] = Endurance.Run,
            ["faults"] = Mishaps.Faults,
            ["suspension"] = Mishaps.Suspension,
            ["reload"] = Mishaps.Reload,
            ["quit"] = Mishaps.Quit,
            ["forget"] = Mishaps.Forget,
            ["abandon"] = Mishaps.Abandon,
            ["roam"] = Carriers.Roam,
            ["websocket"] = Carriers.WebSocketAlone,
            ["web-refusal"] = Carriers.Refusal,
            ["hidden-tab"] = HiddenTab.Run,

            ["formats"] = _ => Check.All(typeof(FormatTests)),
            ["script"] = Parity.Run,
            ["streams"] = Streams.Run,
            ["battle"] = Battle.Run,
            ["models"] = Battle.CountGarbage,
            ["messages"] = Talk.Run,
            ["wrong-schema"] = Talk.WrongSchema,
            ["throwing-callbacks"] = Talk.ThrowingCallbacks,
            ["older-client"] = Versions.OlderClient,
            ["newer-client"] = Versions.NewerClient,
            ["one-world"] = Versions.OneWorld,
            ["match"] = Match.Run,
            ["scene-puppet"] = _ => ScenePuppet.Run(),
            ["scene-guards"] = _ => Check.All(typeof(SceneGuards)),
            ["scene-redial"] = SceneRedial.Run,
            ["old-demo"] = OldDemo.Run,
            ["sample"] = Sample.Run,
        };

        private static int Main(string[] words)
        {
            try
            {
                Cases[words[0]](new Args(words.Skip(1)));
                return 0;
            }
            catch (Exception e)
            {
                Console.Error.WriteLine(e);
                return 1;
            }
        }
    }

    /// <summary>A case's arguments. A name may be repeated.</summary>
    internal sealed class Args
    {
        private readonly ILookup<string, string> values;

        public Args(IEnumerable<string> words) => values = words.Select(w => w.Split(new[] { '=' }, 2)).ToLookup(w => w[0], w => w[1]);

        public string this[string name] => values[name].Single();

        public IEnumerable<string> All(string name) => values[name];
    }
}
