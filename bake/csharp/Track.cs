#nullable enable
using System;
using System.IO;
using System.Numerics;

namespace Rigtool
{
    using Internal;

    /// <summary>One baked clip.</summary>
    public sealed class Track
    {
        public readonly string Name;
        public readonly int Frames;
        /// <summary>"none", "linear" or "pingpong". A ping-pong track holds both directions.</summary>
        public readonly string Loop;
        /// <summary>Null if the clip was in place already.</summary>
        public readonly RootMotion? RootMotion;
        /// <summary>Subticks.</summary>
        internal readonly long Length;
        /// <summary>Its rows of the .bin.</summary>
        internal readonly Vector3[] Points;
        internal readonly JointKeys Keys;

        internal Track(string name, DataValue json, Rig rig, Skel bake, Skel joints)
        {
            (Name, Frames, Loop) = (name, (int)json["frames"], (string)json["loop"]);
            if (bake.Frames(name) != Frames || joints.Frames(name) < Frames)
                throw new InvalidDataException($"the binary files have another length for \"{name}\"");
            RootMotion = json.Get("root_motion") is DataValue motion ? new RootMotion(motion) : null;
            Length = (long)Frames * Units.Subticks;
            Points = bake.AllFrames(name);
            Keys = new JointKeys(rig, joints, name);
        }

        public override string ToString() => Name;

        internal long TimeWithin(long time, bool loops)
        {
            if (!loops) return Math.Max(time, 0);
            time %= Length;
            return time < 0 ? time + Length : time;
        }
    }
}
