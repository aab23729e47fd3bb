#nullable enable
using System;

namespace Gamewire
{
    /// <summary>A generated class that can be sent by itself.</summary>
    public interface IMessage
    {
        /// <summary>The message's type. The class has it too, as a static field of this name.</summary>
        MessageType WireType { get; }

        /// <inheritdoc cref="IValue{T}.Encode"/>
        void Encode(BitWriter w);

        /// <inheritdoc cref="IValue{T}.Decode"/>
        void Decode(BitReader r);
    }

    /// <summary>A message that is declared with a reply. It lets the compiler match the two.</summary>
    public interface IRequest<TReply> : IMessage where TReply : IMessage
    {
    }

    /// <summary>Who may send a message.</summary>
    public enum MessageDirection
    {
        /// <summary>Either side.</summary>
        Both,

        /// <summary>Only a client.</summary>
        ToServer,

        /// <summary>Only the server.</summary>
        ToClient,
    }

    /// <summary>Describes one kind of message. It never changes, so any thread may use it.</summary>
    public sealed class MessageType
    {
        private readonly Func<IMessage> create;

        /// <summary>Is called by generated code.</summary>
        public MessageType(string name, uint id, int channel, MessageDirection direction, int maxBytes, MessageType? reply,
            ulong layout, Func<IMessage> create, int since = 0)
        {
            (Name, Id, Channel, Direction, MaxBytes, Reply, Layout) = (name, id, channel, direction, maxBytes, reply, layout);
            (this.create, Since) = (create, since);
        }

        /// <summary>The message's name in the schema.</summary>
        public string Name { get; }

        /// <summary>Its number on the wire, unique in its schema.</summary>
        public uint Id { get; }

        /// <summary>The channel that it travels on.</summary>
        public int Channel { get; }

        /// <summary>Who may send it.</summary>
        public MessageDirection Direction { get; }

        /// <summary>The most that encoding it writes.</summary>
        public int MaxBytes { get; }

        /// <summary>The type of its reply, or null unless it is a request.</summary>
        public MessageType? Reply { get; }

        /// <summary>A hash of all that gives it its meaning, except <see cref="Id"/>.</summary>
        public ulong Layout { get; }

        /// <summary>The first version of the schema that has it, or zero if all do.</summary>
        public int Since { get; }

        /// <summary>Returns a new message of this type.</summary>
        public IMessage Create() => create();

        /// <inheritdoc/>
        public override string ToString() => Name;
    }
}
