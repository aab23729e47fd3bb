using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Gamewire.Replication;
using static Gamewire.Tests.Check;

namespace Gamewire.Tests
{
    /// <summary>
    /// Decodes streams in the form of docs/replication-format.md, and writes down what happens in the same form. A further
    /// line, "undo", takes back the last message.
    /// </summary>
    internal static class Streams
    {
        public static void Run(Args args)
        {
            string[] lines = File.ReadAllLines(args["file"]);
            ReplicaConfig config = Config(lines);
            var (replica, taken, said, messages) = (new Replica(config), new List<byte[]>(), new Queue<string>(), 0);
            for (int i = Array.FindIndex(lines, line => line.StartsWith("message ")); i < lines.Length; i++)
            {
                if (said.Count > 0) Equal(lines[i], said.Dequeue(), $"line {i + 1}");
                else if (lines[i] == "undo")
                {
                    taken.RemoveAt(taken.Count - 1);
                    replica = new Replica(config);
                    foreach (byte[] message in taken) Equal(DecodeResult.Taken, replica.Decode(message));
                }
                else
                {
                    True(lines[i].StartsWith("message "), $"line {i + 1} was expected: {lines[i]}");
                    byte[] message = Bytes(lines[i].Substring("message ".Length));
                    DecodeResult result = replica.Decode(message);
                    Equal(result == DecodeResult.Taken, replica.Error == null, "whether there is no error");
                    if (result == DecodeResult.Taken) taken.Add(message);
                    said = new Queue<string>(Describe(replica, result));
                    messages++;
                }
            }
            Equal(0, said.Count, "lines left over");
            Console.Write(messages);
        }

        /// <summary>Reads the lines before the first message. A single kind is given as a run-time layout.</summary>
        public static ReplicaConfig Config(string[] lines)
        {
            var words = new Queue<string[]>(lines.Select(line => line.Split(' ')));
            var (config, kinds) = (new ReplicaConfig(), new List<EntityType>());
            while (words.TryDequeue(out string[]? w))
            {
                if (w[0] == "config") (config.History, config.MaxEntities) = (int.Parse(w[1]), int.Parse(w[2]));
                if (w[0] == "kind") kinds.Add(new EntityType(w.ElementAtOrDefault(1) ?? "", () => null!, Fields(words)));
            }
            if (kinds.Count == 1) config.Fields = kinds[0].Fields;
            else config.Kinds = kinds;
            return config;
        }

        private static EntityField[] Fields(Queue<string[]> words)
        {
            var fields = new List<EntityField>();
            while (words.Count > 0 && words.Peek()[0] is "field" or "list" or "life")
            {
                string[] w = words.Dequeue();
                fields.Add(w[0] switch
                {
                    "field" => new EntityField(w[1], int.Parse(w[2]), w[3] == "1", ulong.Parse(w[4]), w[5] == "1", w.ElementAtOrDefault(6) ?? ""),
                    "list" => EntityField.OfList(w[1], int.Parse(w[2]), w[3] == "1", w.ElementAtOrDefault(4) ?? "", 0, Fields(words)),
                    _ => EntityField.OfLife(w[1], 0),
                });
                if (w[0] == "list") Equal("end", words.Dequeue()[0]);
            }
            return fields.ToArray();
        }

        private static IEnumerable<string> Describe(Replica replica, DecodeResult result)
        {
            yield return result == DecodeResult.Taken ? $"taken {replica.Tick} {replica.Tag} {(replica.Complete ? 1 : 0)}" : result == DecodeResult.Stale ? "stale" : "refused";
            foreach (EntityChange c in replica.Changes) yield return $"{c.Event.ToString().ToLowerInvariant()} {c.Id} {c.Kind}";
            if (result != DecodeResult.Taken) yield break;
            var ids = new SortedSet<ulong>();
            foreach (EntityState state in replica.All) ids.Add(state.Id);
            Equal(ids.Count, replica.Count, "entities");
            foreach (ulong id in ids)
            {
                True(replica.State(id, out EntityState s), "each entity is found by its id");
                yield return $"entity {s.Id} {s.Kind} {s.Tick} {(s.Owned ? 1 : 0)}" + string.Concat(s.Codes.Select(code => $" {code}"));
            }
        }
    }
}
