#nullable enable
using System.IO;

namespace Gamewire.Scenes
{
    /// <summary>What is wrong with a demo.</summary>
    public enum DemoFault
    {
        /// <summary>It is no demo, or is one of a later release.</summary>
        Format = 1,
        /// <summary>It is of another schema, or of a later version of this one.</summary>
        Schema = 2,
        /// <summary>It ends early, as after a crash, or is still being recorded.</summary>
        Cut = 3,
        /// <summary>A checksum is wrong, or the bytes break the format.</summary>
        Damaged = 4,
        /// <summary>Its entities need more than <see cref="DemoOptions.MaxMemory"/>.</summary>
        TooLarge = 5,
    }

    /// <summary>Says why a demo cannot be played, or not to the end of its match.</summary>
    public sealed class DemoException : IOException
    {
        internal DemoException(DemoFault fault, string message) : base(message) => Fault = fault;

        /// <summary>The kind of fault.</summary>
        public DemoFault Fault { get; }
    }
}
