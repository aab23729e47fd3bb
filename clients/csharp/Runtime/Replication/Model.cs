#nullable enable

namespace Gamewire.Replication
{
    /// <summary>How a record relates to its baseline.</summary>
    internal enum Mode { Fresh, Return, Update }

    /// <summary>How rows of one shape are coded. A new one is plain.</summary>
    internal sealed class Plan
    {
        public Plan(int columns)
        {
            (Rules, Lists) = (new Rule[columns], new int[columns + 1]);
            for (int i = 0; i < columns; i++) Rules[i] = new Rule();
        }

        public Rule[] Rules { get; }

        /// <summary>The tables for the list of changed columns, by the number of the last one named.</summary>
        public int[] Lists { get; }

        /// <summary>How large a position's step must be to tell the time, or 0 if none does.</summary>
        public int Noise { get; set; }
    }

    /// <summary>All that the server has taught us about coding its world. A new one is plain.</summary>
    internal sealed class Model
    {
        public const int RunSymbols = 152, IdSymbols = 69;
        private const int Modes = 3;
        private const int CellsForEachColumn = 1024; // room for tables, so that the array seldom has to grow

        private readonly Layout layout;
        private readonly int[] runs = new int[8];
        private readonly Plan[] plans;
        private int ids;

        public Model(Layout layout)
        {
            (this.layout, plans) = (layout, new Plan[Modes * layout.Kinds.Length]);
            for (int i = 0; i < plans.Length; i++) plans[i] = new Plan(layout.Kinds[i / Modes].Public.Count);
            int columns = 1;
            foreach (Kind kind in layout.Kinds) columns += kind.Public.Count;
            Tables = new Tables(CellsForEachColumn * columns);
        }

        public Tables Tables { get; }

        public Plan PlanOf(Kind kind, Mode mode) => plans[Modes * kind.Index + (int)mode];

        public int ReadRun(BitReader r, Op before) => Tables.Read(r, runs[(int)before], RunSymbols);

        public ulong ReadId(BitReader r) => r.ReadNumber(Tables.Read(r, ids, IdSymbols));

        /// <summary>Overwrites the model with one that is described against another. It holds nonsense if r fails.</summary>
        public void Read(BitReader r, Model before)
        {
            int Table(bool changed, int old, int size) => changed && r.ReadBool() ? Tables.Add(r, size) : Tables.Copy(before.Tables, old);

            Tables.Clear();
            for (int i = 0; i < runs.Length; i++) runs[i] = Table(true, before.runs[i], RunSymbols);
            ids = Table(true, before.ids, IdSymbols);
            for (int p = 0; p < plans.Length; p++)
            {
                (Plan plan, Plan old, Shape shape, bool changed) = (plans[p], before.plans[p], layout.Kinds[p / Modes].Public, r.ReadBool());
                plan.Noise = changed ? r.ReadIndex(32) : old.Noise;
                for (int i = 0; i < shape.Count; i++)
                {
                    if (changed && r.ReadBool()) plan.Rules[i].Read(r, Tables, shape, i);
                    else plan.Rules[i].CopyFrom(old.Rules[i], before.Tables, Tables);
                }
                for (int i = 0; i < plan.Lists.Length; i++) plan.Lists[i] = Table(changed, old.Lists[i], plan.Lists.Length);
            }
        }
    }
}
