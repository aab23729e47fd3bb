#nullable enable
using System;
using System.Collections.Generic;

namespace Gamewire.Messages
{
    /// <summary>
    /// A copy of the counts of the messages that a router has dropped. Each dictionary is keyed by the message's name,
    /// or by "" where that is not known.
    /// </summary>
    public sealed class RouterStats
    {
        internal RouterStats(DropLog log, ulong late)
        {
            Unhandled = log.Counts(MessageFault.Unhandled);
            Malformed = log.Counts(MessageFault.Malformed);
            WrongDirection = log.Counts(MessageFault.Direction);
            NotInSchema = log.Counts(MessageFault.Schema).TryGetValue("", out ulong unknown) ? unknown : 0;
            Late = late;
        }

        /// <summary>Those that nothing handled.</summary>
        public IReadOnlyDictionary<string, ulong> Unhandled { get; }

        /// <summary>Those that did not decode.</summary>
        public IReadOnlyDictionary<string, ulong> Malformed { get; }

        /// <summary>Those that only a client may send.</summary>
        public IReadOnlyDictionary<string, ulong> WrongDirection { get; }

        /// <summary>Those that are not in the schema.</summary>
        public ulong NotInSchema { get; }

        /// <summary>Answers to requests that had already ended.</summary>
        public ulong Late { get; }
    }

    /// <summary>Counts drops, and says which to log. Its names come from our own schema, so a server cannot grow it.</summary>
    internal sealed class DropLog
    {
        private static readonly TimeSpan Pause = TimeSpan.FromSeconds(10);

        private readonly Dictionary<string, Tally[]> tallies = new Dictionary<string, Tally[]>(); // by name, and then by cause

        /// <summary>Counts a drop, and reports whether to log it.</summary>
        public bool Add(string name, MessageFault cause, TimeSpan now, out ulong total)
        {
            if (!tallies.TryGetValue(name, out Tally[]? byCause)) tallies[name] = byCause = new Tally[(int)MessageFault.Schema + 1];
            ref Tally tally = ref byCause[(int)cause];
            total = ++tally.Count;
            if (total > 1 && now - tally.Logged < Pause) return false;
            tally.Logged = now;
            return true;
        }

        public Dictionary<string, ulong> Counts(MessageFault cause)
        {
            var counts = new Dictionary<string, ulong>();
            foreach (KeyValuePair<string, Tally[]> named in tallies)
            {
                if (named.Value[(int)cause].Count > 0) counts[named.Key] = named.Value[(int)cause].Count;
            }
            return counts;
        }

        private struct Tally
        {
            public ulong Count;
            public TimeSpan Logged;
        }
    }
}
